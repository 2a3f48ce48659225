/* plot() is short and kept out of line. It makes two rare calls, so it saves
 * and restores six registers every time, only to carry its arguments across
 * those calls. */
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

struct canvas { long width, rightmost, lowest, extensions; int cells[]; };

// Runs only when drawing reaches further than before.
__attribute__((noinline, cold)) static void extend_damage(struct canvas *c, long *edge, long to)
{
    *edge = to;
    if (++c->extensions > 1000000)
        fprintf(stderr, "canvas: damage extended %ld times\n", c->extensions);
}

__attribute__((noinline)) static void plot(struct canvas *c, long x, long y, int color, int mask, int layer)
{
    if (x > c->rightmost)
        extend_damage(c, &c->rightmost, x);
    if (y > c->lowest)
        extend_damage(c, &c->lowest, y);
    c->cells[y * c->width + x] = (color & mask) | layer;
}

int main(void)
{
    int width = hidden(128), height = hidden(32), mask = hidden(0xff00ff), rounds = hidden(14000);
    struct canvas *c = calloc(1, sizeof *c + width * height * sizeof *c->cells);
    c->width = width;
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        int color = rng();
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                plot(c, x, y, color, mask, r);
        sum = sum * 31 + c->cells[r % (width * height)];
    }
    sum += c->extensions;
    free(c);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
