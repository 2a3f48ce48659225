// Callers hold values in the saved registers, across returns, exceptions and `longjmp`.
//@ flags: -fstack-clash-protection -Wno-stack-protector
#include "../test.h"
#include <csetjmp>
#include <initializer_list>

#define CLOSED __attribute__((noinline)) static
#define TEN long a, long b, long c, long d, long e, long f, long g, long h, long i, long j
// A call that cannot throw would get a wrapper instead.
#define SUM (a == 99 ? throw a : a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + 23 * i + 29 * j)
#define ARGUMENTS(x) x, x + 1, x ^ 2, x * 3, x - 4, x >> 1, x | 6, x & 7, x * x, -x

static std::jmp_buf way_out;

// The frame is so large that its prologue has a loop.
CLOSED long ten(TEN) //@ expect: unsaved
{
    char room[100000];
    room[a] = b;
    note_bytes(room + a, 1);
    if (a == 5)
        throw SUM;
    if (a == 7)
        std::longjmp(way_out, 1);
    return SUM;
}

CLOSED long eleven(TEN, long k) { return SUM * k; } //@ never: unsaved
CLOSED long by_pointer(TEN) { return SUM + 1; } //@ never: unsaved
CLOSED long under_growing_frame(TEN) { return SUM + 2; } //@ never: unsaved
CLOSED long under_assembly(TEN) { return SUM + 3; } //@ never: unsaved
CLOSED long jumped_to(long a) { return note(a), a * a; } //@ never: unsaved

APART long jump(long a) { return jumped_to(a + 1); }

APART long grow(long x)
{
    alignas(64) char aligned[8] = {};
    char *more = (char *)__builtin_alloca(x + 1);
    *more = under_growing_frame(ARGUMENTS(x));
    note_bytes(aligned, sizeof aligned);
    note_bytes(more, 1);
    return x;
}

APART long move_stack(long x)
{
    alignas(64) char aligned[8] = {};
    asm volatile("" ::: "rsp");
    *aligned = under_assembly(ARGUMENTS(x));
    note_bytes(aligned, sizeof aligned);
    return x;
}

APART long all(long x)
{
    note(ten(ARGUMENTS(x)) + eleven(ARGUMENTS(x), x + 9) + hide(&by_pointer)(ARGUMENTS(x)));
    note(jump(x));
    note(grow(x));
    return move_stack(x);
}

APART void hold(long x)
{
    long a = hide(x + 1), b = hide(x + 2), c = hide(x + 3), d = hide(x + 4), e = hide(x + 5), f = hide(x + 6);
    try {
        note(all(x));
    } catch (long sum) {
        note(sum);
    }
    for (long value : { a, b, c, d, e, f })
        note(value);
}

int main()
{
    for (volatile long x = 0; x < 10; x = x + 1)
        if (!setjmp(way_out))
            hold(x);
    show("values");
}
