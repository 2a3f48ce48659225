/* A recursive k-d tree search takes its number of dimensions and its metric
 * from a struct. Each of the two callers passes a constant one, but the search
 * divides by the one and calls through the other at every node. */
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

struct space {
    int dimensions;
    long (*cost)(long difference);
};

static long squared(long difference) { return difference * difference; }
static long absolute(long difference) { return labs(difference); }

static const struct space street_map = {2, absolute};
static const struct space colour_cube = {3, squared};

// Fills rows low..high-1 with random points of a box, the middle row splitting it.
static void grow(int *points, int dimensions, int low, int high, int depth, int *from, int *to)
{
    if (low >= high)
        return;
    int middle = (low + high) / 2, axis = depth % dimensions;
    int *point = points + middle * dimensions, start = from[axis], end = to[axis];
    for (int d = 0; d < dimensions; d++)
        point[d] = from[d] + rng() % (to[d] - from[d] + 1);
    to[axis] = point[axis] = (start + end) / 2;
    grow(points, dimensions, low, middle, depth + 1, from, to);
    to[axis] = end;
    from[axis] = point[axis];
    grow(points, dimensions, middle + 1, high, depth + 1, from, to);
    from[axis] = start;
}

static int search(const struct space *space, const int *points, int low, int high, int depth, const int *query,
                  long radius)
{
    if (low >= high)
        return 0;
    int middle = (low + high) / 2, axis = depth % space->dimensions;
    const int *point = points + middle * space->dimensions;
    long distance = 0;
    for (int d = 0; d < space->dimensions; d++)
        distance += space->cost(query[d] - point[d]);
    int found = distance <= radius, offset = query[axis] - point[axis];
    int straddles = space->cost(offset) <= radius;
    if (offset <= 0 || straddles)
        found += search(space, points, low, middle, depth + 1, query, radius);
    if (offset >= 0 || straddles)
        found += search(space, points, middle + 1, high, depth + 1, query, radius);
    return found;
}

static int count_near(const struct space *space, const int *points, int count, const int *query, long reach)
{
    return search(space, points, 0, count, 0, query, space->cost(reach));
}

int main(void)
{
    int count = hidden(1023), reach = hidden(40), rounds = hidden(4000);
    int *shops = malloc(count * 2 * sizeof *shops), *palette = malloc(count * 3 * sizeof *palette);
    int from[3] = {0, 0, 0}, to[3] = {255, 255, 255}, queries[12][3];
    grow(shops, 2, 0, count, 0, from, to);
    grow(palette, 3, 0, count, 0, from, to);
    for (int i = 0; i < 12; i++)
        for (int d = 0; d < 3; d++)
            queries[i][d] = rng() % 256;
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        for (int i = 0; i < 12; i++) {
            sum = sum * 31 + count_near(&street_map, shops, count, queries[i], reach + r % 2);
            sum = sum * 31 + count_near(&colour_cube, palette, count, queries[i], reach + r % 2);
        }
    free(palette);
    free(shops);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
