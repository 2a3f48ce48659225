// Under the test, LLVM writes `i + 4` as an `or`. Where the test fails, only the sum is monotonic.
#include "../test.h"

APART void low(long i) { note(i); }
APART void high(long i) { note(~i); }

APART void partners(long limit)
{
    for (long i = 1000; i >= 0; i--) {
        if (!(i & 4)) {
            if (i + 4 < limit) //@ expect: phased
                low(i);
            else
                high(i);
        }
    }
}

int main(void)
{
    for (int limit = 0; limit < 20; limit++)
        partners(hide(limit));
    show("partners");
}
