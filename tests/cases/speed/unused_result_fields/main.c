/* A recursive search returns four statistics, and its only outside caller reads
 * one. The other three are still computed at every level, and make the result
 * go through memory. */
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

struct query { int first, last; };
struct summary { long total, squares, nodes, deepest; };

// Sums a range of a segment tree whose node `at` covers low..high.
static struct summary summarize(const long *tree, int at, int low, int high, struct query q)
{
    if (q.last < low || high < q.first)
        return (struct summary){0, 0, 0, 0};
    if (q.first <= low && high <= q.last)
        return (struct summary){tree[at], tree[at] * tree[at], 1, at};
    int middle = (low + high) / 2;
    struct summary left = summarize(tree, 2 * at, low, middle, q);
    struct summary right = summarize(tree, 2 * at + 1, middle + 1, high, q);
    return (struct summary){left.total + right.total, left.squares + right.squares, left.nodes + right.nodes,
                            left.deepest > right.deepest ? left.deepest : right.deepest};
}

int main(void)
{
    int leaves = hidden(1024), count = hidden(16), rounds = hidden(74000);
    long *tree = malloc(2 * leaves * sizeof *tree);
    for (int at = 2 * leaves - 1; at > 0; at--)
        tree[at] = at >= leaves ? rng() % 1000 : tree[2 * at] + tree[2 * at + 1];
    struct query *queries = calloc(count, sizeof *queries);
    for (int i = 0; i < count; i++) {
        queries[i].first = rng() % (leaves / 2);
        queries[i].last = queries[i].first + rng() % (leaves / 2);
    }
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        for (int i = 0; i < count; i++)
            sum = sum * 31 + summarize(tree, 1, 0, leaves - 1, queries[i]).total;
    free(queries);
    free(tree);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
