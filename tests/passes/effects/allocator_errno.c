// A callee that allocates may set errno.
#include "../test.h"
#include <errno.h>
#include <stdlib.h>

static int calls;

APART void *allocate(size_t size) { calls++; return malloc(size); }

APART int failures(size_t size, int count)
{
    int failed = 0;
    for (int i = 0; i < count; i++) {
        errno = 0;
        void *block = allocate(size);
        failed += errno == ENOMEM;
        note(block != 0);
    }
    return failed;
}

static long *ticks;

APART static void tick(void) { ++*ticks; }

APART static int failures_beside_calls(void **blocks, const size_t *sizes, int count)
{
    int failed = 0;
    for (int i = 0; i < count; i++) {
        failed += errno == ENOMEM;
        tick();
        blocks[i] = malloc(sizes[i]);
    }
    return failed;
}

int main(void)
{
    static void *blocks[10];
    static size_t sizes[10] = { [5] = (size_t)1 << 60 };
    static long counter;
    ticks = hide(&counter);
    errno = 0;
    printf("%d\n", failures_beside_calls(hide(blocks), hide(sizes), hide(10)));
    int failed = failures(hide((size_t)1 << 60), hide(8));
    printf("%d %d\n", failed, calls);
}
