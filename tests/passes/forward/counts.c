// Two counts in a word are equal to a constant only if both halves are.
#include "../test.h"

APART int is_last(long *counts) //@ expect: halved
{
    return __atomic_load_n(counts, __ATOMIC_ACQUIRE) == (1l << 32 | 1);
}

APART void is_shared(long *counts) //@ expect: halved
{
    long both = __atomic_load_n(counts, __ATOMIC_SEQ_CST);
    if (both != (2l << 32 | 1))
        printf("%d\n", (int)both);
}

APART long is_kept(long *counts) //@ never: halved
{
    long both = __atomic_load_n(counts, __ATOMIC_ACQUIRE);
    return both == (1l << 32 | 1) ? 7 : both;
}

int main(void)
{
    for (long i = 0; i < 9; i++) {
        long counts = hide(i / 3 << 32 | i % 3);
        note(is_last(&counts) + is_kept(&counts));
        is_shared(&counts);
    }
    show("all");
}
