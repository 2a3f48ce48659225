// Code that must leave the vector registers alone still does.
//@ flags: -mno-implicit-float
#include "../test.h"

typedef struct { long words[4]; } Record;

static Record records[4];

APART void put(int index, const Record *record) { records[index] = *record; } //@ expect: narrowed

int main(void)
{
    static Record record = {{1, 2, 3, 4}};
    long kept = 77;
#ifdef __x86_64__
    __asm__ volatile("movq %0, %%xmm0; movq %0, %%xmm1" : : "r"(kept) : "memory");
    put(hide(2), &record);
    __asm__ volatile("pand %%xmm1, %%xmm0; movq %%xmm0, %0" : "=r"(kept) : : "memory");
#endif
    note(kept), note_bytes(records, sizeof records);
    show("vectors");
}
