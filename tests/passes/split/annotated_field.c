// The annotation of a field hands on a pointer into the frame, which the head does not share with the rest.
#include "../test.h"

struct tagged {
    int value __attribute__((annotate("tag")));
};

APART int look_up(int key, const int *cached)
{
    struct tagged next;
    next.value = key + 1;
    if (MOSTLY(*cached))
        return *cached;
    show("miss");
    show("again");
    return next.value;
}

int main(void)
{
    int cache[] = { 0, 3 };
    for (int i = 0; i < hide(1000); i++)
        note(look_up(hide(41), &cache[i != 77]));
    show("values");
}
