// A condition is tested ahead of a loop only if the loop cannot change it. The loops are too large for LLVM to unswitch.
#include "../test.h"
#include <limits.h>

APART void left(unsigned x) { note(x); }
APART void right(unsigned x) { note(~x * 3L); }

APART void throw_at_odd(unsigned x)
{
    if (x & 1)
        throw x;
}

APART unsigned flag(unsigned x, int count, bool is_left)
{
    for (int i = 0; i < count; i++) {
        BULK(x), BULK(x);
        if (is_left) //@ expect: unswitched
            left(x);
        else
            right(x);
    }
    return x;
}

APART unsigned changing_flag(unsigned x, int count, bool is_left)
{
    for (int i = 0; i < count; i++) {
        BULK(x), BULK(x);
        if (is_left) //@ never: unswitched
            left(x);
        else
            right(x);
        is_left = x % 3;
    }
    return x;
}

APART unsigned mode_in_nest(unsigned x, int count, int mode)
{
    for (int row = 0; row < count; row++)
        for (int i = 0; i < row; i++) {
            BULK(x), BULK(x);
            switch (mode) { //@ expect: unswitched
            case 0: left(x); break;
            case 1: right(x); [[fallthrough]];
            case 5: x++; break;
            default: note(mode);
            }
            if (x % 11 == 0)
                return row;
        }
    return x;
}

APART unsigned with_handler(unsigned x, int count, bool is_strict)
{
    for (int i = 0; i < count; i++) {
        BULK(x), BULK(x);
        try {
            if (is_strict) //@ expect: unswitched
                throw_at_odd(x >> 9);
            else
                right(x);
        } catch (unsigned odd) {
            x += odd;
        }
    }
    return x;
}

// The sum is poison where the loop never looks at it.
APART unsigned seldom_tested(unsigned x, int count, int a, int b)
{
    for (int i = 0; i < count; i++) {
        BULK(x), BULK(x);
        if (i >= 4) {
            if (a + b > 0) //@ expect: unswitched
                left(x);
            else
                right(x);
        }
    }
    return x;
}

APART unsigned division(unsigned x, int count, int a, int b)
{
    for (int i = 0; i < count; i++) {
        BULK(x), BULK(x);
        if (i >= 4) {
            if (a / b > 1) //@ never: unswitched
                left(x);
            else
                right(x);
        }
    }
    return x;
}

APART unsigned with_label(unsigned x, int count, bool is_left)
{
    for (int i = 0; i < count; i++) {
        BULK(x), BULK(x);
        __asm__ volatile("defined_once:");
        if (is_left) //@ never: unswitched //@ expect: cannot-copy
            left(x);
        else
            right(x);
    }
    return x;
}

// LLVM drops these attributes where it sees the body.
__attribute__((noduplicate)) void once_only(unsigned) __asm__("srand");
__attribute__((convergent)) void in_step(unsigned) __asm__("srand48");

APART unsigned with_noduplicate(unsigned x, int count, bool is_left)
{
    for (int i = 0; i < count; i++) {
        BULK(x), once_only(x);
        if (is_left) //@ never: unswitched //@ expect: cannot-copy
            left(x);
        else
            right(x);
    }
    return x;
}

APART unsigned with_convergent(unsigned x, int count, bool is_left)
{
    for (int i = 0; i < count; i++) {
        BULK(x), in_step(x);
        if (is_left) //@ never: unswitched //@ expect: cannot-copy
            left(x);
        else
            right(x);
    }
    return x;
}

int main()
{
    for (int mode = 0; mode < hide(7); mode++)
        for (int count = 0; count < hide(8); count += 3) {
            note(flag(mode, count, mode & 1));
            note(changing_flag(mode, count, mode & 1));
            note(mode_in_nest(count, count, mode));
            note(with_handler(mode, count, mode & 1));
            note(seldom_tested(mode, count, count < 4 ? INT_MAX : -3, mode));
            note(division(mode, count, mode, count < 4 ? 0 : 2));
            note(with_label(mode, count, mode & 1));
            note(with_noduplicate(mode, count, mode & 1));
            note(with_convergent(mode, count, mode & 1));
        }
    show("all");
}
