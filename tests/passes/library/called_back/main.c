// A recursion that goes through a library has no room on the stack for its blocks.
#include "../../test.h"
#include <stdlib.h>
#include <string.h>

extern void (*visitor)(long);
void visit_next(long depth);

APART static void visit(long depth)
{
    size_t size = hide(8);
    char *name = malloc(size); //@ never: stacked
    memset(name, depth, size);
    note(name[depth % size]);
    free(name);
    if (depth)
        visit_next(depth);
    note(depth);
}

int main(void)
{
    visitor = visit;
    for (int i = 0; i < hide(10); i++)
        visit(50000);
    show("names");
}
