// With this flag a multiply-add is another intrinsic, which LLVM folds as if it were fused.
//@ flags: -frounding-math
#include "../test.h"

KEPT double square_plus(double a, double c, unsigned *state)
{
    unsigned x = *state;
    BULK(x), BULK(x), BULK(x);
    *state = x;
    return a * a + c;
}

int main(void)
{
    unsigned state = hide(1);
    double result = 0;
    for (int i = 0, count = hide(1000); i < count; i++)
        result = square_plus(0x1.00000004p0, -0x1p0, &state);
    printf("%a %u\n", result, state);
}
