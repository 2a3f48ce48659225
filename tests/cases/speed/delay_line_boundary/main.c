/* The first samples of a block take their echo from the previous block, and
 * the rest from this one. `i < delay` flips once, but is tested for every
 * sample and keeps the loop from vectorizing well. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t rng(void)
{
    static uint32_t state = 2463534242u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

static void add_echo(int16_t *restrict out, const int16_t *block, const int16_t *previous, int count, int delay)
{
    for (int i = 0; i < count; i++) {
        int echo = i < delay ? previous[count - delay + i] : block[i - delay];
        out[i] = block[i] + (echo >> 1);
    }
}

int main(void)
{
    int count = hidden(2048), rounds = hidden(100000), shortest = hidden(300);
    int16_t *blocks[2], *out = malloc(count * sizeof *out);
    for (int b = 0; b < 2; b++) {
        blocks[b] = malloc(count * sizeof *blocks[b]);
        for (int i = 0; i < count; i++)
            blocks[b][i] = (int)(rng() % 20000) - 10000;
    }
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        add_echo(out, blocks[r & 1], blocks[~r & 1], count, shortest + r % 500);
        sum = sum * 31 + out[r % count];
    }
    free(blocks[0]);
    free(blocks[1]);
    free(out);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
