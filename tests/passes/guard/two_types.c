// Two cells of different types may be the same memory, which holds whichever was stored last.
#include "../test.h"
#include <stdlib.h>

APART double either(long *whole, double *real, char *out, const int *is_whole, long count)
{
    double sum = 0;
    for (long i = 0; i < count; i++) { //@ expect: guarded
        if (is_whole[i])
            *whole = i, out[i] = 1, sum += *whole;
        else
            *real = i + 0.5, out[i + 1] = 2, sum += *real;
    }
    return sum;
}

int main(void)
{
    static char out[101];
    static int is_whole[100];
    char *block = hide((char *)calloc(2, 8));
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 100; i++)
            is_whole[i] = (i + round) & 1;
        note(either((long *)block, (double *)(block + round / 2 * 8), out, is_whole, hide(100)));
        note_bytes(block, 16);
    }
    show("either");
}
