// `restrict` holds within one step. The step's head is split off, and its rest becomes a loop.
//@ flags: -O2
#include "step.h"

static inline __attribute__((always_inline)) int mix(unsigned *restrict to, const unsigned *restrict from, long left)
{
    calls++;
    if (__builtin_expect_with_probability(left <= 0, 1, 0.3))
        return 0;
    unsigned x = *from;
#define MIX(k) x ^= x << 7, x += k, x ^= x >> 3
#define MIX4(k) MIX(k), MIX(k + 1), MIX(k + 2), MIX(k + 3)
    MIX4(1), MIX4(5), MIX4(9), MIX4(13), MIX4(17);
    *to = x;
    return 1;
}

int step(unsigned *to, unsigned *from, long left, sequel next)
{
    return mix(to, from, left) ? 3 + next(to + 1, from + 1, left - 1) : 0;
}
