// The wrapper's call is no more a builtin than the call that it stands for.
//@ flags: -fno-builtin
#include "../test.h"
#include <math.h>

APART void powers(int count)
{
    for (int i = 1; i < count; i++) {
        if (RARELY(i % 64 == 0)) {
            union { double number; unsigned long bits; } power = {pow(i * 0.37, 2)}; //@ expect: preserving
            note(power.bits);
        }
        note(i);
    }
}

int main(void)
{
    powers(hide(6000000));
    show("powers");
}
