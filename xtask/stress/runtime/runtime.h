/* What generated programs and their driver share. runtime.rs says the same in Rust. */
#pragma once
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#define NOEXCEPT noexcept
#else
#define NOEXCEPT
#endif

/* In C++, math.h and stdlib.h take longer to compile than most programs do. */
double log(double) NOEXCEPT, exp(double) NOEXCEPT, sqrt(double) NOEXCEPT, acos(double) NOEXCEPT, sin(double) NOEXCEPT;
void *malloc(size_t) NOEXCEPT, *realloc(void *, size_t) NOEXCEPT, free(void *) NOEXCEPT;
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

typedef uint8_t u8, *Bytes;
typedef int8_t i8;
typedef uint16_t u16;
typedef uint32_t u32, *Words;
typedef uint64_t u64;
typedef int32_t i32;
typedef int64_t i64;
typedef size_t usize;
typedef double f64;
typedef struct Node Node, *NodePtr, **Link;
typedef struct State State, *StatePtr;
typedef u32 (*Hook)(StatePtr, u32, u32);

struct Node {
    NodePtr next, left, right;
    u32 value, weight;
};

/* Indexes stay below 512 in a byte buffer and below 257 in a word buffer, so every buffer here is long enough. */
struct State {
    Bytes data, other;
    Bytes cur, end; /* a window of `data` */
    Bytes buf;      /* from malloc */
    usize used, cap;
    Bytes text; /* has a zero beyond the reach of any index */
    Bytes name; /* read-only, and its zero is the last byte of a page */
    NodePtr spare, list, tree;
    Hook hook;
    f64 gain;
    u32 spare_count;
    bool on, off, raw, done;
    /* From here on there is no padding and any bytes are valid, so buffers may overlap it. */
    u8 before[48];
    u64 bits;
    u32 count, pos;
    u8 flag, quiet, mode, len;
    u16 column, line;
    u32 limit, size;
    i32 level;
    u32 total;
    u32 cells[288];
};

typedef struct {
    StatePtr s, t;
    Bytes out, src;
    Bytes tail;  /* `n` bytes, and then the page ends */
    Bytes stops; /* one of the first 41 is not zero */
    Words w, q;
    Words maybe; /* null if `rights` is 0, read-only if it is 1 */
    usize huge;
    u32 rights, n, a, b;
} Trial, *TrialPtr;

/* Prints what the last trial left behind and sets up another. After a kernel's last trial it returns null.
   The low byte of `kernel` is its index, and the rest gives each program other inputs. */
TrialPtr next_trial(u32 kernel);
u32 below(u32 limit);
void note(u32 value);
void peek(StatePtr s);
void poke(StatePtr s, u32 value);
u32 idle(StatePtr s, u32 a, u32 b);
u32 call_back(Hook hook, StatePtr s, u32 a);
u32 in_thread(Hook hook, StatePtr s, u32 a);
/* Relies on its caller to extend the narrow arguments, and gets the last on the stack. */
i8 narrow(i8 a, u8 b, bool c, f64 d, u16 e, u32 f, u32 g, i8 h);
extern jmp_buf *handler;
extern u32 failure;

#ifdef __cplusplus
}
#endif

/* The sign and payload of a NaN may differ between correct builds. */
static inline u32 bits_of(f64 number)
{
    u64 bits;
    memcpy(&bits, &number, sizeof bits);
    return number != number ? 7 : (u32)(bits ^ bits >> 32);
}
