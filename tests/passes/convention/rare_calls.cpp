// Values live across a wrapped call must survive it. The unwinder would not restore them, so no callee that throws is
// wrapped.
#include "../test.h"

// Changes every register that a callee may change.
#define CLOBBER()                                                                                             \
    __asm__ volatile("mov $-1, %%rax; mov $-1, %%rcx; mov $-1, %%rdx; mov $-1, %%rsi; mov $-1, %%rdi;"        \
                     "mov $-1, %%r8; mov $-1, %%r9; mov $-1, %%r10; mov $-1, %%r11; xorps %%xmm1, %%xmm1"     \
                     ::: "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm1")

APART long refill(long x) noexcept { CLOBBER(); return x * 3; }
APART double average(float a, signed char b, unsigned short c) noexcept { CLOBBER(); return (a + b + c) / 3; }
APART long of_many(long a, long b, long c, long d, long e, long f, long g, long h) noexcept
{
    CLOBBER();
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

APART long fail(long x)
{
    CLOBBER();
    if (x % 8 == 0)
        throw x;
    return x;
}

APART long with_result(long a, long b, long c, long d, long e, long f)
{
    if (RARELY(a % 4 == 0))
        a = refill(a); //@ expect: preserving
    return a + b * c - d * e + f;
}

APART double with_narrow_and_float(long a, long b, double c, double d)
{
    if (RARELY(a % 4 == 0))
        c += average(c, a * 37, b * 9973); //@ expect: preserving
    return a + b * c - d;
}

APART long with_stack_arguments(long a, long b, long c, long d)
{
    if (RARELY(a % 4 == 0))
        a = of_many(a, b, c, d, d + 1, c + 1, b + 1, a + 1); //@ expect: preserving
    return a + b * c - d;
}

APART long with_handler(long a, long b, long c, long d, long e, long f)
{
    try {
        if (RARELY(a % 4 == 0))
            a = fail(a); //@ never: preserving
    } catch (long) {
        return b - c * d + e * f;
    }
    return a + b * c - d * e + f;
}

APART long passing_it_on(long a, long b, long c, long d, long e, long f)
{
    if (RARELY(a % 4 == 0))
        a = fail(a); //@ never: preserving
    return a + b * c - d * e + f;
}

APART long with_variadic(long a, long b, double c)
{
    if (RARELY(a % 16 == 0))
        printf("%ld %g\n", a, c); //@ never: preserving
    return a + b * c;
}

int main()
{
    for (long x = 0; x < hide(32); x++) {
        note(with_result(x, x + 1, x + 2, x + 3, x + 4, x + 5));
        note(long(with_narrow_and_float(x, x + 1, x / 2.0, x / 4.0) * 64));
        note(with_stack_arguments(x, x + 1, x + 2, x + 3));
        note(with_handler(x, x + 1, x + 2, x + 3, x + 4, x + 5));
        note(with_variadic(x, x + 1, x / 2.0));
        try {
            note(passing_it_on(x, x + 1, x + 2, x + 3, x + 4, x + 5));
        } catch (long thrown) {
            note(thrown + x);
        }
    }
    note(hide(&refill)(5));
    show("all");
}
