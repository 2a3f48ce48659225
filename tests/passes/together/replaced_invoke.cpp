// With `-g`, a call that may throw has debug records ahead of it. Rewrites replace such calls.
#include "../test.h"
#include <stdarg.h>

int level;

KEPT void say(int at, const char *format, ...)
{
    if (MOSTLY(at > level))
        return;
    va_list arguments;
    va_start(arguments, format);
    note(vsnprintf(nullptr, 0, format, arguments));
    va_end(arguments);
    if (at == 0)
        throw 1;
}

KEPT void stir(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    unsigned x = va_arg(arguments, unsigned);
    va_end(arguments);
    BULK(x);
    note(x);
    if (x % 9 == 0)
        throw 1;
}

struct Triple { long a, b, c; };

static __attribute__((noinline)) Triple make(long x) //@ expect: returning
{
    if (RARELY(x == 77))
        throw 1;
    return { x * 3, x + 1, x ^ 5 };
}

struct Noted { ~Noted() { note(1); } };

int main()
{
    level = hide(1);
    for (int i = 0; i < hide(1000); i++)
        try {
            Noted noted;
            say(i, "%d", i); //@ expect: split
            stir(1, i); //@ expect: specialized
            long wide = i;
            Triple triple = make(wide);
            note(triple.a + triple.b);
        } catch (int) {
            note(2);
        }
    show("calls");
}
