// Copies keep every byte, whatever their size, position and overlap, and read nothing beyond their object.
#include "../test.h"
#include <string.h>

typedef struct { long words[3]; } Triple;
typedef struct { int numbers[3]; } Short;
typedef struct { long words[40]; } Long;
typedef struct { long words[6]; } Block;

APART void copy_triple(Triple *to, const Triple *from) { *to = *from; } //@ expect: narrowed
APART void copy_short(Short *to, const Short *from) { *to = *from; } //@ expect: narrowed
APART void copy_long(Long *to, const Long *from) { *to = *from; } //@ never: narrowed
APART void copy_text(char *to, const char *from) { memcpy(to, from, 24); } //@ never: narrowed
APART void copy_volatile(volatile Triple *to, const volatile Triple *from) { *to = *from; } //@ never: narrowed

APART void copy_after_tag(Block *to, const Block *from) //@ expect: narrowed
{
    to->words[5] = from->words[5];
    memcpy((char *)to + 1, (const char *)from + 3, 15);
    memset((char *)to + 25, 0xa5, 7);
    note(to->words[0] + from->words[0]);
}

APART void shift_up(Block *block) { memmove(&block->words[1], block, 32); } //@ expect: narrowed
APART void shift_down(Block *block) { memmove(block, (char *)block + 3, 29), note(block->words[0]); }

APART static void fill(void *start, int size, int seed)
{
    for (int i = 0; i < size; i++)
        ((char *)start)[i] = (char)(i * 37 + seed);
}

int main(void)
{
    char *to = edge_of_memory(), *from = edge_of_memory();
    fill(from - 400, 400, 1);
    copy_triple((Triple *)to - 1, (Triple *)from - 1), note_bytes(to - 400, 400);
    copy_short((Short *)to - 2, (Short *)from - 1), note_bytes(to - 400, 400);
    copy_text(to - 25, from - 27), note_bytes(to - 400, 400);
    copy_volatile((Triple *)to - 2, (Triple *)from - 1), note_bytes(to - 400, 400);
    copy_after_tag((Block *)to - 1, (Block *)from - 1), note_bytes(to - 400, 400);
    copy_long((Long *)to - 1, (Long *)from - 1), note_bytes(to - 400, 400);
    shift_up((Block *)to - 1), note_bytes(to - 400, 400);
    shift_down((Block *)to - 1), note_bytes(to - 400, 400);
    show("copies");
}
