// Without strict aliasing, a callee that writes only integers may change a float.
//@ flags: -fno-strict-aliasing
#include "../test.h"

struct cursor { unsigned *bits; };

APART void advance(struct cursor *cursor) { *cursor->bits += 1 << 23; }

APART float sum_of(const float *value, struct cursor *cursor, int count) //@ never: hoisted
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        advance(cursor), sum += *value;
    return sum;
}

int main(void)
{
    float value = 1;
    printf("%g\n", sum_of(&value, &(struct cursor){ (unsigned *)&value }, 5));
}
