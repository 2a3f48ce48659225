/* rise_length() needs a scratch stack of a few words, and pays for malloc and
 * free on every call. */
#include <stdint.h>
#include <stdio.h>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t rnd(uint32_t *s)
{
    *s = *s * 1664525u + 1013904223u;
    return *s >> 8;
}

uint32_t rise_length(const uint32_t *a, int n);

int main(void)
{
    int scale = hidden(1);
    uint32_t s = scale, a[128];
    uint64_t sum = 0;
    for (int i = 0; i < 128; i++)
        a[i] = rnd(&s);
    for (int r = 0; r < 130000; r++) {
        for (int i = 0; i < 64; i++)
            sum += rise_length(a + i, 2 + scale + (i & 3));
        a[r & 63] ^= sum & 1;
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
