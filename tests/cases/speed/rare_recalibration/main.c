/* Readings are converted with a sensor's calibration, which only the rare
 * out-of-range path changes. Because of that path, the slope and the offset
 * are worked out again for every reading. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include "sensor.h"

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

static void convert(struct sensor *s, double *out, const int *raw, int count)
{
    for (int i = 0; i < count; i++) {
        if (raw[i] > SATURATED)
            recalibrate(s, raw[i]);
        double slope = (s->high_value - s->low_value) / (s->high_raw - s->low_raw) / s->gain;
        double offset = s->low_value - s->low_raw * slope + s->drift / s->gain;
        out[i] = raw[i] * slope + offset;
    }
}

int main(void)
{
    int count = hidden(3000), rounds = hidden(14000);
    struct sensor s = {.low_raw = hidden(40), .high_raw = hidden(4000), .high_value = hidden(900),
                       .gain = hidden(2), .verbose = hidden(0)};
    int *raw = malloc(count * sizeof *raw);
    double *out = malloc(count * sizeof *out);
    for (int i = 0; i < count; i++)
        raw[i] = i % 1100 == 700 ? SATURATED + 1 + rng() % 50 : 40 + rng() % 3900;
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        convert(&s, out, raw, count);
        sum = sum * 31 + (int64_t)(out[r % count] * 1000);
    }
    free(out);
    free(raw);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
