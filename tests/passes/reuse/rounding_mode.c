// A program that sets the rounding mode has its calls run in that mode.
#include "../test.h"
#include <fenv.h>

static double harmonic(int n) { return n ? 1.0 / n + harmonic(n - 1) : 0; }

int main(void)
{
    fesetround(FE_UPWARD);
    printf("%a\n", harmonic(100)); //@ never: evaluated
}
