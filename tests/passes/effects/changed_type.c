// A callee gives allocated memory a new type, so the caller's earlier store must not sink below the call.
#include "../test.h"
#include <stdlib.h>

struct object { long uses; };
struct spare { struct spare *next; };
static struct spare *spares;

APART void release_if(void *block, int is_last)
{
    if (is_last) {
        ((struct spare *)block)->next = spares;
        spares = block;
    }
}

APART void use_up(struct object *object, int count)
{
    for (int i = 0; i < count; i++) {
        object->uses += i;
        release_if(object, i == count - 1);
    }
}

int main(void)
{
    struct object *object = hide(malloc(8));
    object->uses = 0;
    use_up(object, hide(8));
    note((unsigned long)hide(spares)->next);
    show("free list");
}
