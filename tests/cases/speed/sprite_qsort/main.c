/* A game sorts its sprites each frame with qsort, which calls the comparator
 * through a pointer and learns the size of an element only at run time. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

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

typedef struct { int depth, id; short x, y; } Sprite;

static int by_depth(const void *pa, const void *pb)
{
    const Sprite *a = pa, *b = pb;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return a->id - b->id;
}

static void sort_sprites(Sprite *v, size_t n)
{
    qsort(v, n, sizeof *v, by_depth);
}

int main(void)
{
    int scale = hidden(1);
    int n = 600 * scale;
    Sprite *v = malloc(n * sizeof *v);
    for (int i = 0; i < n; i++)
        v[i] = (Sprite){rnd() % 20000, i, i % 640, i % 480};
    uint64_t sum = 0;
    for (int frame = 0; frame < 7500; frame++) {
        for (int i = 0; i < n; i++)
            v[i].depth += (int)(rnd() % 21) - 10;
        sort_sprites(v, n);
        sum = sum * 31 + v[frame % n].id + v[0].x;
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
