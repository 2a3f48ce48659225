// In a function of another name, LLVM would turn this loop into a call of `memset`.
#include "../test.h"

unsigned calls;

void *memset(void *start, int byte, size_t count) //@ never: split
{
    if (MOSTLY(count == 0))
        return start;
    BULK(calls);
    for (size_t i = 0; i < count; i++)
        ((char *)start)[i] = byte;
    return start;
}

char buffer[100];

int main(void)
{
    for (int i = 0; i < 1000; i++)
        hide(&memset)(buffer, i, hide(100));
    printf("%d\n", buffer[5]);
}
