// These two hand a struct on in jumps, so that the stack does not grow.
#include "../../test.h"

struct steps {
    long a, b, c, d;
};

long even(struct steps steps, long left, long total);

__attribute__((noinline)) static long odd(struct steps steps, long left, long total) //@ never: borrowed
{
    return left ? even(steps, left - 1, total + steps.a) : total + steps.b;
}

APART long even(struct steps steps, long left, long total)
{
    return left ? odd(steps, left - 1, total + steps.d) : total + steps.c;
}

int main(void)
{
    struct steps steps = { hide(1), 2, 3, 4 };
    printf("%ld\n", hide(&even)(steps, 2000000, 0));
}
