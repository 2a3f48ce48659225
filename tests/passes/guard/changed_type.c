// A store gives allocated memory a new type, so stores of two types keep their order.
#include "../test.h"
#include <stdlib.h>

APART void count_then_mark(long *total, double *mark, char *out, const char *asks, int count)
{
    for (int i = 0; i < count; i++) {
        *total += i;
        out[i] = i;
        if (asks[i])
            *mark = i;
    }
}

int main(void)
{
    char out[8];
    void *block = malloc(8);
    *(long *)block = 0;
    count_then_mark(hide(block), hide(block), out, "\0\0\0\0\0\0\0\1", hide(8));
    note_bytes(block, 8);
    show("new type");
}
