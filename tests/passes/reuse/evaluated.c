// A call is run at compile time only if it ends, has no effects and reads nothing that may change.
#include "../test.h"
#include <math.h>

static const unsigned fixed[4] = { 3, 1, 4, 1 };
unsigned changing[4] = { 3, 1, 4, 1 };
unsigned calls;

KEPT unsigned of_fixed(unsigned n) { return n < 2 ? fixed[n] : of_fixed(n - 1) * 3 ^ of_fixed(n - 2); }
KEPT unsigned of_changing(unsigned n) { return n < 2 ? changing[n] : of_changing(n - 1) * 3 ^ of_changing(n - 2); }
KEPT unsigned counted(unsigned n) { return n < 2 ? ++calls : counted(n - 1) * 3 ^ counted(n - 2); }
KEPT unsigned dividing(unsigned n, unsigned by) { return n < 2 ? 9 / by : dividing(n - 1, by) * 3 ^ dividing(n - 2, by); }
KEPT unsigned endless(unsigned n) { return n < 2 ? n : endless(n) * 3 ^ endless(n - 2); }
APART unsigned kept_apart(unsigned n) { return n < 2 ? n : kept_apart(n - 1) * 3 ^ kept_apart(n - 2); }

KEPT double rounded_twice(unsigned n, double a, double b)
{
    return n < 2 ? a * b - 1 : rounded_twice(n - 1, a, b) + rounded_twice(n - 2, a, b);
}

int main(void)
{
    changing[1] = hide(9);
    note(of_fixed(12)); //@ expect: evaluated
    note(of_fixed(28)); //@ never: evaluated
    note(of_changing(12)); //@ never: evaluated
    note(counted(12)); //@ never: evaluated
    note(kept_apart(12)); //@ never: evaluated
    note(dividing(5, 2)); //@ expect: evaluated
    if (hide(0))
        note(dividing(5, 0)); //@ never: evaluated
    if (hide(0))
        note(endless(5)); //@ never: evaluated
    show("integers");
    printf("%a\n", rounded_twice(5, 0.1, 10)); //@ expect: evaluated
    printf("%d\n", !!isnan(rounded_twice(5, 0, INFINITY))); //@ never: evaluated
}
