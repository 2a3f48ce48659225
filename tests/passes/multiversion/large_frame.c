// With a result in memory or an aligned stack, the call of the clone is no jump. Two such frames would not fit.
#include "../test.h"

enum { COUNT = 1200000 };
struct Sums { long a, b, c; };

#define FILL(table) \
    for (unsigned i = 0; i < count; i++) table[i] = i * factor; \
    for (unsigned round = 0; round < 20; round++) for (unsigned i = 0; i < count; i++) table[i] = table[i] * factor + round

APART struct Sums in_memory(unsigned count, unsigned factor) //@ expect: multiversioned
{
    unsigned table[COUNT];
    FILL(table);
    return (struct Sums){ table[count / 2], table[count / 3], table[count - 1] };
}

APART long aligned(unsigned count, unsigned factor) //@ expect: multiversioned
{
    _Alignas(64) unsigned table[COUNT];
    FILL(table);
    return table[count / 2];
}

int main(void)
{
    struct Sums sums = in_memory(hide(COUNT), hide(7));
    printf("%ld %ld %ld %ld\n", sums.a, sums.b, sums.c, aligned(hide(COUNT), hide(5)));
}
