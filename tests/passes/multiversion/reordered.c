// A sum that LLVM may reorder would depend on the number of lanes, and so on the processor.
#include "../test.h"

float values[4000];

APART float by_pragma(int count) //@ never: multiversioned
{
    float sum = 0;
#pragma clang loop vectorize(enable)
    for (int i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

APART float by_flag(int count) //@ never: multiversioned
{
#pragma clang fp reassociate(on)
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

APART void fill(int count) //@ expect: multiversioned
{
    for (int i = 0; i < count; i++)
        values[i] = i & 15;
}

int main(void)
{
    fill(hide(4000));
    printf("%a %a\n", by_pragma(hide(4000)), by_flag(hide(4000)));
}
