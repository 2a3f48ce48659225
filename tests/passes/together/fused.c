// Constants that a rewrite exposes must not change how a multiply-add or a power is rounded.
//@ flags: -mfma
//@ runner: qemu-x86_64 -cpu max
#include "../test.h"
#include <math.h>

APART double fused(double a, double b, double c, unsigned divisor) { return (a * b + c) / divisor; }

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
    printf("%a\n", fused(0.1, 10, hide(-1.0), 2)); //@ expect: specialized
    powers(2, hide(6000), 3); //@ expect: specialized
    powers(-1, hide(6000), 3); //@ expect: specialized
    show("powers");
}
