// The word around a copy's first bytes may reach into a page that cannot be read.
#include "../test.h"

struct values { int a, b, c, d; };
struct record { int head; struct values values; };

APART void get(struct values *to, const struct record *from)
{
    *to = from->values;
}

int main(void)
{
    struct record *cut = hide((struct record *)(start_of_memory() - sizeof(int)));
    cut->values = (struct values){ 1, 2, 3, 4 };
    for (int i = 0; i < 1000; i++) {
        struct values copy;
        get(&copy, cut);
        note(copy.a + copy.d);
    }
    show("all");
}
