// Without `errno`, `pow` is an intrinsic. A constant that a rewrite exposes must not change how it is rounded.
//@ flags: -fno-math-errno
#include "../test.h"
#include <math.h>

APART void powers(double exponent, int count, int divisor)
{
    for (int i = 1; i < count; i++) {
        double power = pow(i * 0.37, exponent);
        note_bytes(&power, sizeof power);
        note(i / (int)(exponent * exponent + divisor));
    }
}

int main(void)
{
    powers(2, hide(6000), 3); //@ expect: specialized
    powers(-1, hide(6000), 3); //@ expect: specialized
    show("powers");
}
