// A product with the reciprocal must give the quotient for every pair of numbers.
#include "../test.h"
#include <limits.h>

static const unsigned edges[] = {
    0, 1, 2, 3, 6, 7, 641, 65535, 65536, 65537, 6700417, INT_MAX - 1, INT_MAX, 1u << 31, (1u << 31) + 1, -7, -3, -2, -1,
};
enum { EDGES = sizeof edges / sizeof *edges };

APART void without_sign(const unsigned *numbers, int count, unsigned divisor)
{
    for (int i = 0; i < count; i++)
        if (divisor) {
            note(numbers[i] / divisor); //@ expect: multiplied
            note((numbers[i] ^ 1) % divisor); //@ expect: multiplied
        }
}

APART void with_sign(const int *numbers, int count, int divisor)
{
    for (int i = 0; i < count; i++)
        if (divisor && (divisor != -1 || numbers[i] >> 1 != INT_MIN >> 1)) {
            note(numbers[i] / divisor); //@ expect: multiplied
            note((numbers[i] ^ 1) % divisor); //@ expect: multiplied
        }
}

// The store may change the divisor.
APART void reloaded(const unsigned *divisor, unsigned char *bytes, int count)
{
    for (int i = 0; i < count; i++)
        bytes[i] = -i % *divisor | 1; //@ expect: multiplied
}

APART void changing(const unsigned *numbers, int count, unsigned long wide)
{
    for (int i = 1; i < count; i++) {
        note(wide / numbers[i]); //@ never: multiplied
        note(1000 / numbers[i]); //@ never: multiplied
    }
}

int main(void)
{
    for (int i = 0; i < EDGES; i++) {
        without_sign(edges, hide(EDGES), edges[i]);
        with_sign((const int *)edges, hide(EDGES), edges[i]);
    }
    unsigned words[4] = { 0, 0, 77 };
    reloaded(words + 2, (unsigned char *)words, hide(16));
    note_bytes(words, sizeof words);
    changing(edges, hide(EDGES), hide(1ul << 40));
    show("all");
}
