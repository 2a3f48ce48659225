// `restrict` holds within one step. A loop for a run of one target starts in the middle of a step.
//@ flags: -O2
#include "../test.h"

typedef unsigned (*rule)(unsigned);

static unsigned next(unsigned x) { return (x & 0xfff) + 1; }
static unsigned triple(unsigned x) { return (x & 0xfff) * 3 + 1; }
static unsigned stop(unsigned x) { return 0; }

static inline int step(unsigned *restrict to, const unsigned *restrict from, rule apply, long place)
{
    unsigned x = from[0];
    STIR(x), STIR(x), STIR(x), STIR(x), STIR(x);
    x = apply(x);
    if (x == 0)
        return 0;
    if (x >> 16) {
        ((volatile unsigned *)to)[place + 1] = x;
        return 1;
    }
    to[0] = x;
    to[place] = x + 5;
    return 1;
}

APART void run(rule *rules, unsigned *to, unsigned *from, long place)
{
    while (step(to, from, *rules++, place)) {
        unsigned *old = to;
        to = from;
        from = old;
    }
}

int main(void)
{
    static rule rules[64];
    static unsigned a[8], b[8];
    for (int i = 0; i < 64; i++)
        rules[i] = i == 63 ? stop : i & 8 ? triple : next;
    for (int i = 0; i < 100; i++) {
        a[0] = i + 1;
        run(rules, hide(b), hide(a), hide(0L));
        note(a[0]);
    }
    show("all");
}
