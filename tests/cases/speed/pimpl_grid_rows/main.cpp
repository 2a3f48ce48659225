// A grid keeps its fields behind a pointer. Each byte that set() stores may
// alias them, so they are loaded again for every cell and the loop stays scalar.
#include <cstdint>
#include <cstdio>
#include "grid.h"

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t rnd(uint32_t *s)
{
    *s = *s * 1664525u + 1013904223u;
    return *s >> 8;
}

static void fold(Grid &d, const Grid &s)
{
    for (int y = 0; y < d.height(); y++)
        for (int x = 0; x < d.width(); x++)
            d.set(x, y, d.get(x, y) * 3 + s.get(x, y) + 1);
}

int main()
{
    int scale = hidden(1);
    Grid g[2] = {{256 * scale, 4}, {256 * scale, 4}};
    uint32_t s = scale;
    uint64_t sum = 0;
    for (int i = 0; i < 1024; i++)
        g[1].set(i & 255, i >> 8, rnd(&s));
    for (int r = 0; r < 56300; r++) {
        fold(g[r & 1], g[~r & 1]);
        sum = sum * 3 + g[0].get(r & 255, 1);
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
