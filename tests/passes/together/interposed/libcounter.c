#include "../../test.h"

int step = 1;

// The program replaces these three.
__attribute__((weak)) void weak_hook(void) {}
void exported_hook(void) {}
unsigned share(unsigned x, unsigned divisor) { return x < 2 ? x : share(x / divisor, divisor) * 3 + 1; }

__attribute__((visibility("hidden"))) KEPT unsigned own_share(unsigned x, unsigned divisor)
{
    return x < 2 ? x : own_share(x / divisor, divisor) * 3 ^ own_share(x / 8, divisor);
}

unsigned count(int rounds)
{
    unsigned sum = 0;
    for (int i = 0; i < rounds; i++) { //@ never: promoted guarded
        weak_hook(); //@ never: inlined
        sum += step;
        exported_hook(); //@ never: inlined
        sum += step;
        sum += share(i, 3); //@ never: inlined specialized
        sum += share(100, 3); //@ never: evaluated reused
        sum += own_share(100, 3); //@ expect: evaluated
    }
    return sum;
}
