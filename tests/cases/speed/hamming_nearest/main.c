/* A search for the nearest fingerprint counts differing bits. Built for any
 * x86-64, each count is a dozen instructions where POPCNT needs one. */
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

struct fingerprint { uint64_t words[2]; };

static int distance(const struct fingerprint *a, const struct fingerprint *b)
{
    return __builtin_popcountll(a->words[0] ^ b->words[0]) + __builtin_popcountll(a->words[1] ^ b->words[1]);
}

static int nearest(const struct fingerprint *known, int count, const struct fingerprint *query)
{
    int best = 0, best_distance = 129;
    for (int i = 0; i < count; i++) {
        int d = distance(&known[i], query);
        if (d < best_distance) {
            best = i;
            best_distance = d;
        }
    }
    return best;
}

static struct fingerprint random_fingerprint(void)
{
    struct fingerprint f = {{0, 0}};
    for (int i = 0; i < 6; i++)
        f.words[i & 1] = f.words[i & 1] << 24 | rng();
    return f;
}

int main(void)
{
    int count = hidden(2000), rounds = hidden(19000);
    struct fingerprint *known = malloc(count * sizeof *known);
    for (int i = 0; i < count; i++)
        known[i] = random_fingerprint();
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        struct fingerprint query = random_fingerprint();
        sum = sum * 31 + nearest(known, count, &query);
    }
    free(known);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
