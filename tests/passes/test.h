// What the pass tests in C and C++ share.
#pragma once
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>

// The function is neither inlined nor fitted to its callers by LLVM.
#define APART __attribute__((noinline, used))

// LLVM's first inliner leaves the function, because it is large and is not known to have one caller.
#define KEPT __attribute__((used))

#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define MOSTLY(condition) __builtin_expect(!!(condition), 1)

// The same value, unknown to the compiler.
#define hide(value) ({ __typeof__(1 ? (value) : (value)) volatile hidden = (value); hidden; })

// About 50 instructions that change the unsigned `x`, and do not fold.
#define STIR(x) x = (x ^ x >> 7) * 2654435761u + 1
#define BULK(x) STIR(x), STIR(x), STIR(x), STIR(x), STIR(x), STIR(x), STIR(x), STIR(x), STIR(x), STIR(x), STIR(x), STIR(x)

static unsigned long checksum;

static inline void note(unsigned long value)
{
    checksum = checksum * 1000003 + value;
}

APART static void note_bytes(const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        note(((const volatile unsigned char *)bytes)[i]);
}

// Prints all that was noted since the last time, so that a failure names its part of the test.
APART static void show(const char *name)
{
    printf("%s: %lx\n", name, checksum);
    checksum = 0;
}

// The end of some writable memory. To touch the byte there faults.
APART static char *edge_of_memory(void)
{
    enum { PAGES = 1 << 16 };
    char *start = (char *)mmap(NULL, 2 * PAGES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + PAGES, PAGES, PROT_NONE);
    return start + PAGES;
}

// The start of some writable memory. To touch the byte before it faults.
APART static char *start_of_memory(void)
{
    char *edge = edge_of_memory();
    mprotect(edge - (1 << 16), 1 << 16, PROT_NONE);
    mprotect(edge, 1 << 16, PROT_READ | PROT_WRITE);
    return edge;
}
