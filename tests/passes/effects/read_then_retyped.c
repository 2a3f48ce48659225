// A store that gives memory a new type stays behind the call that reads the old one.
#include "../test.h"
#include <stdlib.h>

struct object { double weight; };
struct spare { long state; };

static double total;
static int calls;

APART void retire(void *block, int is_live)
{
    calls++;
    if (is_live)
        total += ((struct object *)block)->weight;
}

APART void sweep(void *block, int count)
{
    for (int i = 0; i < count; i++) {
        retire(block, i == 0);
        ((struct spare *)block)->state = 0;
    }
}

int main(void)
{
    struct object *object = hide((struct object *)malloc(sizeof *object));
    object->weight = 2.5;
    sweep(object, hide(8));
    printf("%g %d\n", total, calls);
}
