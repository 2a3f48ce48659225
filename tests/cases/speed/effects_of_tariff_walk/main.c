/* The recursive record() writes only its own global tree. The compiler does not
 * know that, so after each call it walks the same list of fees again. */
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

enum { BUCKETS = 64 };

// A segment tree of the amounts billed, by bucket.
static long billed[2 * BUCKETS];

static void record(int at, int low, int high, int bucket, long amount)
{
    if (low == high) {
        billed[at] += amount;
        return;
    }
    int middle = (low + high) / 2;
    if (bucket <= middle)
        record(2 * at, low, middle, bucket, amount);
    else
        record(2 * at + 1, middle + 1, high, bucket, amount);
    billed[at] = billed[2 * at] + billed[2 * at + 1];
}

struct fee { struct fee *next; long cents; int zones; };
struct tariff { struct fee *fees; int zone; };

static long rate(const struct tariff *tariff)
{
    long cents = 0;
    for (const struct fee *fee = tariff->fees; fee; fee = fee->next)
        if (fee->zones >> tariff->zone & 1)
            cents += fee->cents;
    return cents;
}

static long bill(const struct tariff *tariff, const int *minutes, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++) {
        long amount = minutes[i] * rate(tariff);
        record(1, 0, BUCKETS - 1, minutes[i] % BUCKETS, amount);
        total += amount;
    }
    return total;
}

struct tariff tariffs[4];

int main(void)
{
    int fees = hidden(48), count = hidden(500), rounds = hidden(2400);
    for (int t = 0; t < 4; t++) {
        tariffs[t].zone = rng() % 8;
        for (int i = 0; i < fees; i++) {
            struct fee *fee = malloc(sizeof *fee);
            fee->next = tariffs[t].fees;
            fee->cents = 1 + rng() % 20;
            fee->zones = rng() % 256;
            tariffs[t].fees = fee;
        }
    }
    int *minutes = malloc(count * sizeof *minutes);
    for (int i = 0; i < count; i++)
        minutes[i] = 1 + rng() % 60;
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        sum = sum * 31 + bill(&tariffs[r % 4], minutes, count);
    for (int at = 1; at < 2 * BUCKETS; at++)
        sum = sum * 31 + billed[at];
    free(minutes);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
