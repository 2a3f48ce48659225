// That no call in a loop writes an object does not mean that the object is still there.
#include "../test.h"

struct Table { long step; char rest[1 << 26]; };

static int *ticks;

APART static void tick() { ++*ticks; }

APART static long sum(Table &table, bool is_done, const char *divisors, int count)
{
    if (is_done)
        delete &table;
    long total = 0;
    for (int i = 0; i < count; i++) {
        if (divisors[i])
            total += table.step / divisors[i];
        tick();
    }
    return total;
}

int main()
{
    static char zeros[1000];
    static int counter;
    ticks = hide(&counter);
    long total = sum(*new Table, hide(true), hide(+zeros), hide(1000));
    printf("%ld %d\n", total, counter);
}
