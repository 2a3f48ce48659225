// Inlining keeps the user's word, the size of frames, and what only a real call can do.
#include "../test.h"
#include <alloca.h>
#include <setjmp.h>

APART void fill(unsigned *out, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        out[i] = i * i + count;
}

#define LARGE(x) BULK(x), BULK(x), BULK(x), BULK(x)

KEPT unsigned plain(unsigned x) { return LARGE(x), x; }
APART unsigned marked_noinline(unsigned x) { return LARGE(x), x; }
KEPT __attribute__((cold)) unsigned marked_cold(unsigned x) { return LARGE(x), x; }
KEPT __attribute__((optnone)) unsigned marked_optnone(unsigned x) { return LARGE(x), x; }

KEPT unsigned small_frame(unsigned x)
{
    unsigned buffer[8];
    fill(buffer, 8);
    return LARGE(x), buffer[x % 8];
}

KEPT unsigned large_frame(unsigned x)
{
    unsigned buffer[8192];
    fill(buffer, 8);
    return LARGE(x), buffer[x % 8];
}

// With the large frame in each level, the stack would overflow.
APART unsigned descend(unsigned depth)
{
    if (!depth)
        return large_frame(hide(5)); //@ never: inlined
    return descend(depth - 1) / 3 + depth;
}

// Inlined into a loop, this would never give its memory back.
KEPT unsigned with_alloca(unsigned x, unsigned bytes)
{
    unsigned *buffer = alloca(bytes);
    fill(buffer, 8);
    return LARGE(x), buffer[x % 8];
}

static jmp_buf back;

APART void jump_back(void) { longjmp(back, 1); }

KEPT unsigned with_setjmp(unsigned x)
{
    if (!setjmp(back))
        jump_back();
    return x;
}

KEPT void *return_address(unsigned *x)
{
    LARGE(*x);
    return __builtin_return_address(0);
}

// The callee changes its own copy.
struct wide { unsigned values[8]; };

KEPT unsigned by_value(struct wide copy, unsigned x)
{
    fill(copy.values, 4);
    return LARGE(x), copy.values[x % 8];
}

// The two pointers are apart within one call, but not from one call to the next.
KEPT void restricted(unsigned *restrict to, const unsigned *restrict from)
{
    unsigned x = *from;
    LARGE(x);
    *to = x;
}

APART void each_kind(unsigned x)
{
    note(plain(x)); //@ expect: inlined
    note(marked_noinline(x)); //@ never: inlined
    note(marked_optnone(x)); //@ never: inlined
    note(small_frame(x)); //@ expect: inlined
    note(with_alloca(x, hide(1 << 16))); //@ never: inlined
    note(with_setjmp(x)); //@ never: inlined
    note(return_address(&x) == return_address(&x)); //@ never: inlined
    note(marked_cold(x)); //@ never: inlined
}

APART void pointers(unsigned *a, unsigned *b, struct wide *wide)
{
    restricted(a, b); //@ expect: inlined
    restricted(b, a); //@ expect: inlined
    note(by_value(*wide, *b)); //@ expect: inlined
}

int main(void)
{
    struct wide wide = { { 1, 2, 3, 4, 5, 6, 7, 8 } };
    unsigned a = 1, b = 2;
    for (unsigned x = 0; x < hide(300); x++) {
        each_kind(x);
        pointers(&a, &b, &wide);
    }
    note_bytes(&wide, sizeof wide);
    note(descend(hide(20000)));
    show("all");
}
