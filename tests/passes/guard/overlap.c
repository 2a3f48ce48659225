// A byte store may hit any value that the loop keeps in a register. Each loop runs with its state before, at each edge
// of, inside and after the bytes that it touches.
#include "../test.h"
#include <string.h>

typedef unsigned char byte;
struct filter { byte invert, key; };

APART void forwards(struct filter *f, byte *out, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        out[i] = f->invert ? ~(out[i] ^ f->key) : out[i] + 1;
}

APART void forwards_volatile(volatile struct filter *f, byte *out, int count)
{
    for (int i = 0; i < count; i++) //@ never: guarded isolated promoted
        out[i] = f->invert ? ~(out[i] ^ f->key) : out[i] + 1;
}

APART void backwards_in_strides(struct filter *f, byte *out, int count)
{
    for (long i = count - 4; i >= 0; i -= 5) { //@ expect: guarded
        unsigned word = f->key * 0x01030507u + i;
        memcpy(out + i, &word, 4);
    }
}

// Only the type of the index bounds these stores.
APART void histogram(struct filter *f, byte *out, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        out[(i * 7 + f->key) & 31] += f->invert + 1;
}

// No range is known on entry, so each store is tested.
APART void until_sentinel(struct filter *f, byte *out, const char *text)
{
    for (; *text; text++) { //@ expect: guarded
        *out = *text + f->key;
        out += 1 + (*text & 1);
    }
}

APART void runs(struct filter *f, byte *out, const char *lengths)
{
    for (; *lengths; lengths++) { //@ expect: guarded
        memset(out, f->key + 1, *lengths & 7);
        out += *lengths & 7;
    }
}

// The first overlap shortens or lengthens the range that was tested.
APART void bound_in_memory(struct filter *f, byte *out)
{
    for (int i = 0; i < f->key; i++) //@ expect: guarded
        out[i] = 47 - i % 3 * 20;
}

// The count stays in a register only while no load can see it.
APART void count_while_reading(struct filter *f, const byte *in, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        if (in[i] % 4)
            f->key = f->key * 3 + in[i];
}

// Where the loads go is not known on entry, so each is tested.
APART void count_while_hopping(struct filter *f, const byte *in, int count)
{
    for (int at = 0; at < count; at += 1 + in[at] % 3) //@ expect: guarded
        if (in[at + 1] % 4)
            f->key = f->key * 3 + in[at + 2];
}

// One test serves for the three stores.
APART void records(struct filter *f, byte *out, const char *text)
{
    for (; *text; text++) { //@ expect: guarded
        out[2] = *text + f->key;
        out[0] = f->key;
        if (*text & 2)
            out[5] = f->key + f->invert;
        out += 1 + (*text & 3);
    }
}

// The wide load lies on top of the narrow store.
APART void two_widths(struct filter *f, byte *out, int count)
{
    for (int i = 0; i < count; i++) {
        unsigned short both;
        f->key += 3;
        memcpy(&both, f, 2);
        out[i] = both % 251;
    }
}

// The range would wrap round the address space, had the loop not left early.
APART void endless_bound(struct filter *f, byte *out, size_t count)
{
    for (size_t i = 0; i < count && out[4 * i] != 255; i++) //@ expect: guarded
        out[4 * i] = f->key + 1;
}

static byte memory[96];

#define AT_EACH_PLACE(call)                                        \
    for (int at = 0; at < hide(94); at++) {                        \
        for (int i = 0; i < hide(96); i++)                         \
            memory[i] = i * 5 % 41;                                \
        struct filter *f = (struct filter *)(memory + at);         \
        byte *out = memory + 20;                                   \
        call;                                                      \
        note_bytes(memory, sizeof memory);                         \
    }                                                              \
    show(#call)

int main(void)
{
    AT_EACH_PLACE(forwards(f, out, 40));
    AT_EACH_PLACE(forwards_volatile(f, out, 40));
    AT_EACH_PLACE(backwards_in_strides(f, out, 44));
    AT_EACH_PLACE(histogram(f, out, 70));
    AT_EACH_PLACE(until_sentinel(f, out, "the quick brown fox jumps"));
    AT_EACH_PLACE(runs(f, out, "1807263544"));
    AT_EACH_PLACE(bound_in_memory(f, out));
    AT_EACH_PLACE(count_while_reading(f, out, 40));
    AT_EACH_PLACE(count_while_hopping(f, out, 40));
    AT_EACH_PLACE(records(f, out, "the quick brown"));
    AT_EACH_PLACE(two_widths(f, out, 40));
    AT_EACH_PLACE((out[40] = 255, endless_bound(f, out, ((size_t)1 << 62) + 2)));
}
