// A running sum stays fused when a rewrite makes its factors constant.
//@ flags: -march=x86-64-v3
//@ runner: qemu-x86_64 -cpu max
#include "../test.h"

KEPT double advance(double x, double speed, double step, int count, unsigned *state)
{
    unsigned h = *state;
    BULK(h), BULK(h), BULK(h);
    *state = h;
    for (int i = 0; i < count; i++)
        x += speed * step;
    return x;
}

int main(void)
{
    unsigned state = hide(1);
    double result = 0;
    for (int i = 0; i < hide(1000); i++)
        result = advance(hide(-0.09), 0.3, 0.1, hide(3), &state);
    printf("%a %u\n", result, state);
}
