// A cell is written back only where the old loop would have stored to it.
#include "../test.h"

struct counter { long *value; };

// The pointer may change between the load and the store, and the first `long` is then only read.
APART void copy_on_write(struct counter *counter, long **place, long *fresh, const char *asks, char *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: guarded
        long old = *counter->value;
        if (RARELY(asks[i]))
            *place = fresh;
        out[i] = old;
        *counter->value = old + i;
        out[i + count] = i;
    }
}

// The same, by way of a test within the loop.
APART void after_hit(struct counter *counter, long ***places, long *fresh, char *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: guarded
        long old = *counter->value;
        *places[i] = fresh;
        *counter->value = old + i;
        out[i] = i;
    }
}

int main(void)
{
    static const long shared = 7;
    char out[16];
    long own = 0, *other, **places[8];
    struct counter counter = { (long *)&shared };
    copy_on_write(&counter, hide(&counter.value), &own, "\1\0\0\0\0\0\0\0", out, hide(8));
    note(own);
    show("rare path");

    counter.value = (long *)&shared;
    for (int i = 0; i < 8; i++)
        places[i] = i ? &other : &counter.value;
    after_hit(&counter, places, &own, out, hide(8));
    note(own);
    show("hit");
}
