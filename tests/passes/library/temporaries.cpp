// A block may go on the stack only if nothing but this function frees it, and nothing keeps it.
#include "../test.h"
#include <cstdlib>
#include <cstring>
#include <vector>

APART static long sum(const char *bytes, size_t count)
{
    long total = 0;
    while (count--)
        total = total * 3 + bytes[count];
    return total;
}

APART long lent(size_t count)
{
    char *bytes = (char *)malloc(count); //@ expect: stacked
    memset(bytes, 7, count);
    long total = sum(bytes, count);
    free(bytes);
    return total;
}

// It is never freed on this path, and the call at the end must not give up the frame.
APART long leaked(size_t count, bool is_needed)
{
    char *bytes = (char *)malloc(count); //@ expect: stacked
    memset(bytes, 5, count);
    if (is_needed)
        return sum(bytes, count);
    free(bytes);
    return 0;
}

// Three blocks from one call are alive at once.
APART void overlapping(size_t size, int rounds)
{
    char *old = nullptr, *older = nullptr;
    for (int i = 0; i < rounds; i++) {
        char *fresh = (char *)malloc(size + i); //@ expect: stacked
        memset(fresh, i + 1, size + i);
        if (older)
            note(sum(older, size) + sum(old, size));
        free(older);
        older = old, old = fresh;
    }
    free(older), free(old);
}

APART void grown(int count)
{
    std::vector<char> bytes;
    for (int i = 0; i < count; i++)
        bytes.push_back(i);
    note(sum(bytes.data(), bytes.size()) + bytes.capacity());
}

struct Noisy { ~Noisy() { note(1); } };

APART void perhaps(int count)
{
    Noisy noisy;
    char *bytes = nullptr;
    if (count % 2)
        memset(bytes = new char[count], 9, count); //@ expect: stacked
    note(bytes ? sum(bytes, count) : count);
    delete[] bytes;
}

APART void unset(int count)
{
    Noisy noisy;
    char *bytes = count % 2 ? new char[count] : nullptr;
    for (int i = 0; i < count % 2 * count; i++)
        bytes[i] = i;
    note(sum(bytes, count % 2 * count));
    delete[] bytes;
}

char *last;
APART void release(char *bytes) { free(bytes); }
APART void keep(const char *bytes) { last = const_cast<char *>(bytes); }

APART void escaping(size_t count, bool is_mine)
{
    char *given = (char *)malloc(count); //@ never: stacked
    memset(given, 1, count);
    note(sum(given, count));
    is_mine ? free(given) : release(given);

    char *kept = (char *)malloc(count); //@ never: stacked
    memset(kept, 2, count);
    keep(kept);
    if (is_mine)
        free(kept), last = nullptr;

    char *resized = (char *)malloc(count); //@ never: stacked
    memset(resized, 3, count);
    if (hide(count % 3))
        resized = (char *)realloc(resized, count + 500);
    note(sum(resized, count));
    free(resized);
}

APART long as_number(size_t count, const char *origin)
{
    char *bytes = (char *)malloc(count); //@ never: stacked
    memset(bytes, 4, count);
    if (origin)
        return (long)bytes - (long)origin;
    free(bytes);
    return 0;
}

APART long recursive(size_t count)
{
    char *bytes = (char *)malloc(count); //@ never: stacked
    memset(bytes, 6, count);
    long total = sum(bytes, count) ^ (count > 1 ? recursive(count / 2) : 0);
    free(bytes);
    return total;
}

int main()
{
    for (size_t count = hide(1); count < 300; count += 15) {
        note(lent(count) + leaked(count, count & 1) + recursive(count));
        overlapping(count, hide(6));
        grown(count), perhaps(count), unset(count);
        escaping(count, count & 1);
        char *far = (char *)((long)&last + as_number(count, hide((char *)&last)));
        note(sum(far, count) + (last ? sum(last, count) : 0));
        free(far);
    }
    show("all");
}
