// A helper takes its callers' features only if every caller has them.
//@ runner: qemu-x86_64 -cpu Opteron_G1
//@ runner: qemu-x86_64 -cpu max
#include "../test.h"

#define NEWER __attribute__((target("avx2,bmi2")))

typedef struct { unsigned long found, at; } Match;

NEWER APART static Match search_fast(unsigned long x) { return (Match){x & 1, x >> (x & 7)}; }

// Large enough that the compile leaves them as calls.
#define SEARCH(x) \
    unsigned rest = x >> (x & 15); \
    if (is_newer) \
        rest += search_fast(x).at; \
    BULK(rest), BULK(rest); \
    return rest

static unsigned only_for_newer(unsigned long x, int is_newer) { SEARCH(x); }
static unsigned for_all(unsigned long x, int is_newer) { SEARCH(x); }

NEWER APART static unsigned newer(unsigned long x)
{
    unsigned sum = only_for_newer(x, hide(1)); //@ expect: inlined
    return sum + for_all(x, hide(1)); //@ never: inlined
}

APART static unsigned older(unsigned long x) { return for_all(x, hide(0)); }

int main(void)
{
    for (unsigned long x = 1; x < hide(1000); x *= 3) {
        note(older(x));
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
            (void)hide(newer(x));
    }
    show("features");
}
