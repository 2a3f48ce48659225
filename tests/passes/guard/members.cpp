// Members in registers must be back in memory wherever a callee, a handler or a destructor can see them.
#include "../test.h"

struct Writer {
    char *next, *end;
    long written = 0;
    char buffer[16];

    Writer() : next(buffer), end(buffer + sizeof buffer) {}
    ~Writer() { printf("%ld %ld\n", written, next - buffer); }

    APART void flush()
    {
        note_bytes(buffer, next - buffer);
        next = buffer;
        if (written % 3 == 0)
            throw written;
    }

    APART void write(const char *text)
    {
        for (; *text; text++) { //@ expect: guarded
            if (RARELY(next == end))
                flush();
            *next++ = *text;
            written++;
        }
    }

    APART void write_despite_errors(const char *text)
    {
        for (; *text; text++) { //@ expect: guarded
            try {
                if (RARELY(next == end))
                    flush();
            } catch (long at) {
                written += at + 1;
            }
            *next++ = *text;
            written++;
        }
    }
};

struct Node { Node *next; };

struct Pool {
    Node *free_list;
    long used;

    APART void take(Node **out, int count)
    {
        for (int i = 0; i < count && free_list; i++) { //@ expect: guarded
            out[i] = free_list;
            free_list = free_list->next;
            used++;
        }
    }
};

// The head is written as bytes and read as a pointer.
APART void take_by_copy(Pool *pool, char *marks, int count)
{
    for (int i = 0; i < count && pool->free_list; i++) { //@ expect: guarded
        __builtin_memcpy(&pool->free_list, pool->free_list, sizeof(Node *));
        marks[i] = pool->free_list != nullptr;
    }
}

// Only a rare character changes the shift, which lives in no memory.
APART void shift_by_escapes(const char *text, char *out)
{
    for (int shift = 1; *text; text++) { //@ expect: isolated
        if (RARELY(*text == ','))
            note(shift += 3);
        *out++ = *text + shift * shift;
    }
}

APART int peek(const int *total, int i)
{
    return *total % 5 + i;
}

// No store overlaps the total, but the call reads it.
APART void seen_by_callee(int *total, char *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: guarded
        *total = *total * 3 % 1000;
        out[i] = peek(total, i);
    }
}

int main()
{
    const char *text = "a text that is long enough to fill the buffer more than three times, or even five or six";
    try {
        Writer().write(text);
    } catch (long at) {
        note(at);
    }
    Writer().write_despite_errors(text);
    show("writer");

    Node nodes[6], *taken[4];
    for (int i = 0; i < 6; i++)
        nodes[i].next = i < 5 ? &nodes[i + 1] : nullptr;
    Pool pool{ nodes, 0 };
    pool.take(taken, 4);
    // The node that is taken lands in the list's own head.
    pool.take(&pool.free_list, 1);
    printf("%ld %ld %ld\n", pool.used, pool.free_list - nodes, taken[3] - nodes);

    char marks[100] = {};
    pool.free_list = nodes;
    take_by_copy(&pool, marks, 8);
    note_bytes(marks, 8);
    shift_by_escapes(text, marks);
    note_bytes(marks, sizeof marks);

    int total = 1;
    char seen[20];
    seen_by_callee(&total, seen, sizeof seen);
    note_bytes(seen, sizeof seen);
    show("callee");
}
