// A reference is valid where it is made. The object may be gone when a loop that does not touch it starts, or goes on.
#include "../test.h"

struct Large { long count; char room[1 << 26]; };

APART void release(Large *large) { delete large; }

APART void kept(Large &large, const char *wanted, char *out, long count)
{
    for (long i = 0; i < count; i++) //@ expect: guarded
        if (wanted[i])
            out[i] = large.count++;
}

APART void freed_ahead(Large &large, bool is_done, const char *wanted, char *out, long count)
{
    if (is_done)
        release(&large);
    for (long i = 0; i < count; i++)
        if (wanted[i])
            out[i] = large.count++;
}

APART void freed_within(Large &__restrict large, const char *wanted, long *out, long count)
{
    for (long i = 0; i < count; i++) {
        if (wanted[i] == 1)
            out[i] = large.count++;
        if (RARELY(wanted[i] == 2))
            release(&large);
    }
}

#ifdef __x86_64__
APART void unmapped_ahead(Large &large, const char *wanted, char *out, long count)
{
    long result, munmap = 11;
    asm volatile("syscall" : "=a"(result) : "a"(munmap), "D"(&large), "S"(4096L) : "rcx", "r11", "memory");
    for (long i = 0; i < count; i++)
        if (wanted[i])
            out[i] = large.count++;
}
#endif

Large *last;

APART void freed_then_chosen(Large &large, Large &other, const char *wanted, char *out, long count)
{
    release(&large);
    Large *chosen = last = count > 1 ? &large : &other;
    for (long i = 0; i < count; i++)
        out[i] = wanted[i] ? wanted[i] * chosen->count : out[i] + 1;
}

int main()
{
    static char none[100], some[100] = { 1, 1, 2 }, bytes[100];
    static long words[100];
    Large *large = new Large;
    large->count = 5;
    kept(*large, some, bytes, hide(100));
    freed_ahead(*new Large, hide(true), none, bytes, hide(100));
    freed_then_chosen(*new Large, *large, none, bytes, hide(100));
    freed_within(*large, some, words, hide(100));
#ifdef __x86_64__
    void *pages = mmap(NULL, sizeof(Large), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unmapped_ahead(*(Large *)pages, none, bytes, hide(100));
#endif
    printf("%d %ld\n", bytes[2], words[1]);
}
