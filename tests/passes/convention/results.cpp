// A result leaves memory, and an argument or a field is dropped, only if nothing can tell.
#include "../test.h"

#define LOCAL static __attribute__((noinline))

struct Stats { long sum, most, count; double mean; };

LOCAL Stats gather(const long *values, int count) //@ expect: returning
{
    if (count == 1)
        return { *values, *values, 1, 0 };
    if (*values < 0)
        throw count;
    Stats left = gather(values, count / 2), right = gather(values + count / 2, count - count / 2);
    return { left.sum + right.sum, left.most > right.most ? left.most : right.most, left.count + right.count, 0.5 };
}

// Each level hands its own result on to be filled.
LOCAL Stats last_of(const long *values, int count) //@ expect: returning
{
    if (count == 1)
        return { *values, 2, 3, *values / 2.0 };
    note(count);
    return last_of(values + 1, count - 1);
}

LOCAL Stats escaping(long x) //@ never: returning
{
    return { x, x + 1, x + 2, 0 };
}

struct Anchored {
    Anchored *self;
    long values[3];
    Anchored(long x) : self(this), values{ x, 2, 3 } {}
    Anchored(const Anchored &);
};

LOCAL Anchored knows_its_place(long x) //@ never: returning
{
    return Anchored(x);
}

struct Pair { unsigned long first, second; };

LOCAL Pair only_first(unsigned n, unsigned long depth) //@ expect: trimmed
{
    if (!n)
        return { 1, depth };
    Pair rest = only_first(n - 1, depth * 3 + 1);
    return { rest.first * 5 ^ n, rest.second * 7 ^ n };
}

// The field and the argument that seem unused reach the first field one level up.
LOCAL Pair crosswise(unsigned n, unsigned long depth) //@ never: trimmed
{
    if (!n)
        return { 1, depth };
    Pair rest = crosswise(n - 1, depth * 3 + 1);
    return { rest.second * 5 ^ n, rest.first * 7 ^ n };
}

LOCAL Pair steering(unsigned n, unsigned long depth) //@ never: trimmed
{
    if (!n)
        return { 1, depth };
    Pair rest = steering(n - 1, depth * 3 + 1);
    if (rest.second % 4 == 0)
        note_bytes(&n, sizeof n);
    return { rest.first * 5 ^ n, rest.second * 7 ^ n };
}

// The reference that nobody uses promised an object.
LOCAL long &unused_reference(long *values, unsigned n) //@ expect: trimmed
{
    values[n]++;
    return n ? (&unused_reference(values, n - 1))[values[0] & 1] : values[1];
}

int main()
{
    long values[] = { 3, 1, 4, 1, 5, 9, -2, 6, 5 };
    for (int count = 1; count < hide(9); count++) {
        try {
            note(gather(values, count).sum);
            note(gather(values + 1, count).most);
        } catch (int at) {
            note(at);
        }
        note(long(last_of(values, count).mean * 2));
        Stats stats = escaping(count);
        note_bytes(&stats, sizeof stats);
        Anchored anchored = knows_its_place(count);
        note(anchored.self->values[0] + (anchored.self == &anchored));
        note(only_first(count, hide(2)).first);
        note(crosswise(count, hide(2)).first);
        note(steering(count, hide(2)).first);
    }
    unused_reference(values, hide(5));
    note_bytes(values, sizeof values);
    show("all");
}
