// The struct is a copy of bytes that were written with another type. The callee's loads must not be taken to miss them.
//@ with: effects
#include "../test.h"
#include <string.h>

typedef struct { long a, b, c, d; } Bits;

__attribute__((noinline)) static long mix(Bits bits)
{
    return bits.a ^ bits.b >> 3 ^ bits.c >> 5 ^ bits.d >> 7;
}

APART static long hash(double *values, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
        values[0] += 1.5;
        Bits bits;
        memcpy(&bits, values, sizeof bits);
        sum = sum * 31 % 1000003 + mix(bits) % 1000003;
    }
    return sum;
}

int main(void)
{
    double values[4] = {1, 2, 3, 4};
    printf("%ld\n", hash(hide(&values[0]), hide(1000)));
}
