// That no call in a loop writes an object does not mean that the object is still there.
#include "../test.h"
#include <atomic>
#include <thread>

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

struct Flags { bool is_set; char rest[1 << 26]; };
Flags *volatile last;

APART static void keep(Flags *flags) { (last = flags)->is_set = true; }
APART static void release() { delete last; }

APART static long allocated(const char *divisors, int count, int parts)
{
    Flags *flags = new Flags;
    keep(flags);
    release();
    long total = 0;
    for (int i = 0; i < count; i++, tick()) {
        if (divisors[i])
            total += flags->is_set / divisors[i];
        if (divisors[i] != 5)
            total += count / parts;
    }
    return total;
}

static std::atomic<int> turn;

APART static void hand_back()
{
    turn = 1;
    while (turn != 2) {}
}

APART static long handed_back(Table &table, const char *divisors, int count)
{
    hand_back();
    bool is_done = false;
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
    total += allocated(hide(+zeros), hide(1000), hide(1));
    Table *shared = &make();
    std::thread other([shared] {
        while (turn != 1) {}
        delete shared;
        turn = 2;
    });
    total += handed_back(*shared, hide(+zeros), hide(1000));
    other.join();
    printf("%ld %d\n", total, counter);
}
