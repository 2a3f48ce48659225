// That no call in a loop writes an object does not mean that the object is still there.
#include "../test.h"

struct Table { long step; char rest[1 << 26]; };

static int *ticks;

APART static void tick() { ++*ticks; }

#define SUM(table) \
    if (is_done) \
        delete &table; \
    long total = 0; \
    for (int i = 0; i < count; i++, tick()) \
        if (divisors[i]) \
            total += table.step / divisors[i]; \
    return total

APART static Table &make() { return *new Table; }

APART static long given(Table &table, bool is_done, const char *divisors, int count) { SUM(table); }
APART static long restricted(Table &__restrict table, bool is_done, const char *divisors, int count) { SUM(table); }

APART static long returned(bool is_done, const char *divisors, int count)
{
    Table &table = make();
    SUM(table);
}

int main()
{
    static char zeros[1000];
    static int counter;
    ticks = hide(&counter);
    long total = given(make(), hide(true), hide(+zeros), hide(1000));
    total += restricted(make(), hide(true), hide(+zeros), hide(1000));
    total += returned(hide(true), hide(+zeros), hide(1000));
    printf("%ld %d\n", total, counter);
}
