/* Each packet goes through a table of handlers that only count. Not knowing
 * what an indirect call writes, the compiler reloads the link's settings and
 * repeats the divisions in frame_limit() for every packet. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include "counters.h"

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

static uint64_t bits_per_second, frames_per_second, channels, cell_size;

static uint64_t frame_limit(void)
{
    uint64_t bytes = bits_per_second / 8 / frames_per_second / channels;
    return bytes / cell_size * cell_size;
}

static unsigned count_oversized(const struct packet *packets, int count)
{
    unsigned oversized = 0;
    for (int i = 0; i < count; i++) {
        count_by_kind[packets[i].kind](packets[i].size);
        oversized += packets[i].size > frame_limit();
    }
    return oversized;
}

int main(void)
{
    int count = hidden(4000), rounds = hidden(4600);
    frames_per_second = hidden(50000);
    channels = hidden(24);
    cell_size = hidden(48);
    struct packet *packets = malloc(count * sizeof *packets);
    for (int i = 0; i < count; i++)
        packets[i] = (struct packet){i / 200 % KINDS, rng() % 1500};
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        bits_per_second = hidden(8000000000) + r * 1000000L;
        sum = sum * 31 + count_oversized(packets, count);
    }
    sum += counters_digest();
    free(packets);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
