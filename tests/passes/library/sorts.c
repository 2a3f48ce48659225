// A sort makes the library's comparisons in the library's order. Each of them is noted.
#include "../test.h"
#include <stdlib.h>

struct small { unsigned char key, serial[2]; };
struct medium { int key, serial[7]; };
struct large { int key, serial[8]; };

static const char *start;

static int by_first_byte(const void *a, const void *b)
{
    note(((const char *)a - start) << 20 | ((const char *)b - start));
    return *(const unsigned char *)a % 16 - *(const unsigned char *)b % 16;
}

static int at_random(const void *a, const void *b)
{
    return by_first_byte(a, b) * 0 + (int)(checksum >> 20 & 3) - 1;
}

APART void sort(void *items, size_t count, int (*unknown)(const void *, const void *), int way)
{
    if (way == 0)
        qsort(items, count, sizeof(struct small), by_first_byte); //@ expect: expanded
    if (way == 1)
        qsort(items, count, sizeof(struct medium), by_first_byte); //@ expect: expanded
    if (way == 2)
        qsort(items, count, sizeof(long), at_random); //@ expect: expanded
    if (way == 3)
        note(1), qsort(items, count, sizeof(struct large), by_first_byte), note(2); //@ never: expanded
    if (way == 4)
        note(3), qsort(items, count, sizeof(long), unknown), note(4); //@ never: expanded
}

int main(void)
{
    static const size_t counts[] = { 0, 1, 2, 3, 7, 31, 32, 33, 128, 341, 342, 1000 };
    static _Alignas(8) unsigned char bytes[1000 * sizeof(struct large)];
    unsigned x = 1;
    start = (char *)bytes;
    for (int way = 0; way < 5; way++)
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            for (size_t at = 0; at < sizeof bytes; at++)
                bytes[at] = (STIR(x)) >> 13;
            sort(bytes, counts[i], hide(by_first_byte), way);
            note_bytes(bytes, sizeof bytes);
        }
    show("all");
}
