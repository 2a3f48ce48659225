// Recursions of jumps, which must not become calls: past the end of an array's life, and with an argument on the stack.
//@ with: devirtualize
#include "../../test.h"

#define CLOSED __attribute__((noinline)) static
#define SIX long left, long a, long b, long c, long d, long e

APART long with_array(long left, long total);

CLOSED long plain(long left, long total) //@ never: unsaved
{
    return left ? with_array(left - 1, total + 1) : total;
}

APART long with_array(long left, long total)
{
    volatile long table[64];
    table[left % 64] = total;
    return plain(left, table[left % 64]);
}

long (*volatile next)(SIX, long last);

CLOSED long through_pointer(SIX, long last) //@ never: unsaved
{
    return left ? next(left - 1, b, c, d, e, a + 1, last) : a + b + c + d + e + last; //@ never: devirtualized
}

APART long wide(SIX, long last) { return through_pointer(left, a, b, c, d, e, last); }

int main(void)
{
    next = wide;
    printf("%ld %ld\n", with_array(2000000, 0), next(2000000, 0, 0, 0, 0, 0, 7));
}
