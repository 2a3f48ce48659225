// A store of another type replaces the constant in a field.
#include "../test.h"
#include <new>
#include <string.h>

APART unsigned sum(const void *field, int count)
{
    unsigned divisor, total = 0;
    memcpy(&divisor, field, sizeof divisor);
    for (int i = 0; i < count; i++)
        total += i * 2654435761u / divisor;
    return total;
}

int main()
{
    alignas(4) unsigned char kept[8], replaced[8];
    int at = hide(0), count = hide(1000);
    new (kept) int(7);
    note(sum(kept, count)); //@ expect: specialized
    new (replaced) int(7);
    new (replaced + at) float(1.5f);
    note(sum(replaced, count)); //@ never: specialized
    show("sums");
}
