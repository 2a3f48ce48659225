// A second copy of the function would define the macro again.
#include "../test.h"

APART long total(long start, long divisor)
{
    long sum = 0;
    for (int i = 0; i < 100; i++)
        sum += (start + i) / divisor;
    __asm__(".macro twice r\n add \\r, \\r\n .endm\n twice %0" : "+r"(sum));
    return sum;
}

int main(void)
{
    for (int i = 0; i < hide(1000); i++)
        note(total(i, 7)); //@ never: specialized
    note(total(5, hide(3)));
    show("totals");
}
