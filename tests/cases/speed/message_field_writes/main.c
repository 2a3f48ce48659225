/* A record is written as a run of six small fields. The code that grows the
 * buffer makes reserve() too big to inline, so each field pays for a call and
 * for a capacity test of its own. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include "buffer.h"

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

struct trade { uint64_t time; uint32_t price, quantity; uint16_t venue; uint8_t side; };

static void put_trade(struct buffer *b, const struct trade *t)
{
    put_u8(b, 'T');
    put_u64(b, t->time);
    put_u32(b, t->price);
    put_u32(b, t->quantity);
    put_u16(b, t->venue);
    put_u8(b, t->side);
}

int main(void)
{
    int count = hidden(1000), rounds = hidden(10000);
    struct trade *trades = malloc(count * sizeof *trades);
    for (int i = 0; i < count; i++) {
        uint32_t bits = rng();
        trades[i] = (struct trade){1000 * i, bits % 9000, bits >> 12, bits % 40, bits & 1};
    }
    struct buffer b = {.limit = hidden(1 << 24), .verbose = hidden(0)};
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        b.size = 0;
        for (int i = 0; i < count; i++)
            put_trade(&b, &trades[i]);
        sum = sum * 31 + b.data[r % b.size];
    }
    free(b.data);
    free(trades);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
