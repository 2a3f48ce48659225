/* A writer keeps its cursor, checksum and counters in a struct. Every byte
 * that it stores may alias them, so they are loaded and stored per byte, and
 * the number of bytes is not known on entry. */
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

struct writer {
    uint8_t *start, *cursor;
    uint32_t low, high;
    uint64_t bytes, values;
};

static void put_byte(struct writer *w, uint8_t byte)
{
    *w->cursor++ = byte;
    w->low += byte;
    w->high += w->low;
    w->bytes++;
}

// Writes a list that ends with zero, seven bits to a byte.
static void put_list(struct writer *w, const uint32_t *values)
{
    for (; *values; values++) {
        uint32_t value = *values;
        for (; value >= 0x80; value >>= 7)
            put_byte(w, value | 0x80);
        put_byte(w, value);
        w->values++;
    }
}

int main(void)
{
    int count = hidden(4000), rounds = hidden(19000), streams = hidden(3);
    uint32_t *values = calloc(count + 1, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = 1 + rng() % 127 + (i % 16 == 0 ? 3000 : 0);
    struct writer **writers = malloc(streams * sizeof *writers);
    for (int s = 0; s < streams; s++) {
        writers[s] = calloc(1, sizeof **writers);
        writers[s]->start = malloc(5 * count);
    }
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        struct writer *w = writers[r % streams];
        w->cursor = w->start;
        put_list(w, values);
        sum = sum * 31 + w->high + w->bytes + w->values + w->start[r % count];
    }
    for (int s = 0; s < streams; s++) {
        free(writers[s]->start);
        free(writers[s]);
    }
    free(writers);
    free(values);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
