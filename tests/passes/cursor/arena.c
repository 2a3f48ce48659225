// Rounding is left out only while the cursor is aligned, wherever it starts and whatever moves it.
#include "../test.h"
#include <stdint.h>

APART uintptr_t by_padding(char *top, char **objects, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: aligned
        objects[i] = top + (-(uintptr_t)top & 7);
        top = objects[i] + 24;
    }
    return (uintptr_t)top;
}

APART unsigned by_mask(unsigned used, const char *asks, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: aligned
        unsigned start = (used + 15) & -16u;
        note(start);
        used = start + 32;
        note(asks[i]);
    }
    return used;
}

APART unsigned odd_sizes(unsigned used, int count)
{
    for (int i = 0; i < count; i++) { //@ never: aligned
        unsigned start = (used + 15) & -16u;
        note(start);
        used = start + 17;
    }
    return used;
}

int main(void)
{
    static _Alignas(16) char block[256];
    char *objects[8];
    for (int start = 0; start < hide(20); start++)
        for (int count = 0; count < hide(8); count++) {
            note(by_padding(block + start, objects, count) - (uintptr_t)block);
            for (int i = 0; i < count; i++)
                note(objects[i] - block);
            note(by_mask(start, "abcdefgh", count));
            note(by_mask(-start - 40, "abcdefgh", count));
            note(odd_sizes(start, count));
        }
    show("arena");
}
