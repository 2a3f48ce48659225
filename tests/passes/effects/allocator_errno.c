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

int main(void)
{
    int failed = failures(hide((size_t)1 << 60), hide(8));
    printf("%d %d\n", failed, calls);
}
