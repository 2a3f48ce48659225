/* A mixing loop tests five options on every sample. Thirty-two copies would be
 * too many, but three of the options guard serial work, and the copy without
 * them vectorizes. */
#include <stdbool.h>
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

struct options { bool invert, halve, dither, compress, echo; };

static int16_t curve[1024];

static void mix(int32_t *restrict bus, const int16_t *restrict track, int count, struct options o)
{
    uint32_t noise = 1;
    int32_t tail = 0;
    for (int i = 0; i < count; i++) {
        int32_t sample = track[i];
        if (o.invert)
            sample = -sample;
        if (o.dither) {
            noise ^= noise << 13;
            noise ^= noise >> 17;
            noise ^= noise << 5;
            sample += (int32_t)(noise & 7) - 4;
        }
        if (o.compress) {
            int32_t level = abs(sample), step = level >> 6;
            level = curve[step] + (curve[step + 1] - curve[step]) * (level & 63) / 64;
            sample = sample < 0 ? -level : level;
        }
        if (o.halve)
            sample >>= 1;
        if (o.echo) {
            tail = (tail * 7 + sample) / 8;
            sample += tail / 3;
        }
        sample += bus[i] >> 1;
        bus[i] = sample > 32767 ? 32767 : sample < -32768 ? -32768 : sample;
    }
}

int main(void)
{
    int count = hidden(2048), rounds = hidden(36000), tracks = hidden(48);
    for (int i = 0; i < 1024; i++)
        curve[i] = 32000 * i / (i + 200);
    struct options *options = malloc(tracks * sizeof *options);
    for (int t = 0; t < tracks; t++)
        options[t] = (struct options){t & 1, t & 2, t == 5, t == 11, t == 17};
    int16_t *track = malloc(count * sizeof *track);
    int32_t *bus = calloc(count, sizeof *bus);
    for (int i = 0; i < count; i++)
        track[i] = (int)(rng() % 8000) - 4000;
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        mix(bus, track, count, options[r % tracks]);
        sum = sum * 31 + bus[r % count];
    }
    free(bus);
    free(track);
    free(options);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
