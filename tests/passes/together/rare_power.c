// A rare call of `pow` goes through a wrapper, which must keep it pinned.
#include "../test.h"
#include <math.h>

__attribute__((noinline)) static void powers(double exponent, int count, int divisor)
{
    for (int i = 1; i < count; i++) {
        if (RARELY(i % 64 == 0) && divisor == 3) {
            union { double number; unsigned long bits; } power = {pow(i * 0.37, exponent)};
            note(power.bits);
        }
        note(i / (int)(exponent * exponent + divisor));
    }
}

int main(void)
{
    powers(2, hide(6000000), 3); //@ expect: specialized
    powers(3, hide(6000000), 5); //@ expect: specialized
    show("powers");
}
