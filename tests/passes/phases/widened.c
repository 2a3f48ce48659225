// `i - k` overflows only in iterations that do not compute it. Scalar evolution widens its operands first.
#include "../test.h"
#include <limits.h>

APART void low(long i) { note(i); }
APART void high(long i) { note(~i); }

APART void differences(long from, long k, __int128 limit)
{
    for (long i = from; i < 1000; i++) {
        if (i >= 0 && i % 3) {
            if (i - k < limit) //@ never: phased
                low(i);
            else
                high(i);
        }
    }
}

int main(void)
{
    for (int n = 0; n < 20; n++)
        differences(hide(-10L), hide(LONG_MAX), hide(LONG_MIN + 100 + n));
    show("differences");
}
