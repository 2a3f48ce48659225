/* A delta codec streams through getc and putc, so every byte costs two calls
 * into the C library. */
#include <stdint.h>
#include <stdio.h>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t seed = 12345;

static uint32_t rnd(void)
{
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

static uint32_t encode(FILE *in, FILE *out)
{
    uint32_t check = 0;
    int c, previous = 0;
    while ((c = getc(in)) != EOF) {
        int delta = (c - previous) & 255;
        if (delta == 0x7e || delta == 0x7d) {
            putc(0x7d, out);
            delta ^= 0x20;
        }
        putc(delta, out);
        check = check * 33 + delta;
        previous = c;
    }
    return check;
}

int main(void)
{
    int scale = hidden(1);
    FILE *in = tmpfile(), *out = tmpfile();
    if (!in || !out)
        return 1;
    for (int i = 0; i < 200000 * scale; i++)
        putc(rnd() & 255, in);
    uint64_t sum = 0;
    for (int r = 0; r < 100; r++) {
        rewind(in);
        rewind(out);
        sum = sum * 31 + encode(in, out);
        sum += ftell(out);
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
