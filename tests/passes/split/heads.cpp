// The rest of a function starts over only if its head has done nothing, and nothing moves that belongs to the frame.
#include "../test.h"
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>

APART unsigned work(unsigned x)
{
    if (x % 7 == 3)
        throw x;
    return x * 3;
}

APART void fill(unsigned *out, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        out[i] = i * i + count;
}

// Too much for LLVM to inline.
#define MUCH_WORK(x) BULK(x), x = work(x), BULK(x), x = work(x), BULK(x)

unsigned calls, level;

KEPT unsigned starts_over(unsigned x) //@ expect: split
{
    if (MOSTLY(x % 4))
        return x + level;
    return MUCH_WORK(x), x;
}

KEPT unsigned resumes(unsigned x, double weight) //@ expect: split
{
    unsigned before = calls++;
    if (MOSTLY(x % 4))
        return x;
    if (x % 8)
        weight *= before, x = work(x);
    return MUCH_WORK(x), x + before + weight;
}

KEPT unsigned with_buffer(unsigned x) //@ expect: split
{
    unsigned buffer[32];
    calls++;
    if (MOSTLY(x % 4))
        return x;
    fill(buffer, 32);
    return MUCH_WORK(x), buffer[x % 32];
}

KEPT unsigned with_alloca(unsigned x) //@ expect: split
{
    if (MOSTLY(x % 4))
        return x;
    unsigned *buffer = (unsigned *)alloca(4 * (x + 1)), count = x + 1;
    fill(buffer, count);
    for (unsigned size = 1; size < count; size += 9) {
        unsigned sized[size];
        fill(sized, size);
        x += sized[size / 2];
    }
    return MUCH_WORK(x), buffer[x % count];
}

struct Noisy {
    unsigned value;
    ~Noisy() { note(value); }
};

KEPT unsigned with_cleanup(unsigned x) //@ expect: split
{
    if (MOSTLY(x % 4))
        return x;
    Noisy noisy{ x };
    return MUCH_WORK(x), x;
}

KEPT unsigned always_works(unsigned x) //@ never: split
{
    return MUCH_WORK(x), x;
}

// It may be split, but its head stays a call.
APART unsigned kept_apart(unsigned x) //@ expect: split
{
    if (MOSTLY(x % 4))
        return x + level;
    return MUCH_WORK(x), x;
}

KEPT __attribute__((cold)) unsigned marked_cold(unsigned x) //@ never: split
{
    if (MOSTLY(x % 4))
        return x + level;
    return MUCH_WORK(x), x;
}

static __attribute__((used, always_inline)) unsigned marked_always_inline(unsigned x) //@ never: split
{
    if (MOSTLY(x % 4))
        return x + level;
    return MUCH_WORK(x), x;
}

static jmp_buf back;

APART void jump_back() { longjmp(back, 1); }

KEPT unsigned with_setjmp(unsigned x) //@ never: split //@ expect: cannot-copy
{
    if (MOSTLY(x % 4))
        return x;
    volatile unsigned kept = x;
    if (!setjmp(back))
        kept = kept + 1, jump_back();
    return kept;
}

static void *seen_caller;

KEPT unsigned with_return_address(unsigned x) //@ never: split //@ expect: cannot-copy
{
    if (MOSTLY(x % 4))
        return x;
    seen_caller = __builtin_return_address(0);
    return MUCH_WORK(x), x;
}

// The stack would overflow if one of these calls were no jump.
KEPT unsigned with_musttail(unsigned x, unsigned rounds);

APART unsigned bounce(unsigned x, unsigned rounds)
{
    [[clang::musttail]] return with_musttail(x, rounds - 1);
}

KEPT unsigned with_musttail(unsigned x, unsigned rounds) //@ never: split
{
    if (MOSTLY(!rounds))
        return x;
    BULK(x), BULK(x), BULK(x), fill(&level, 1);
    [[clang::musttail]] return bounce(x, rounds);
}

struct Wide { unsigned values[16]; };

KEPT unsigned by_value(Wide wide, unsigned x) //@ never: split
{
    if (MOSTLY(x % 4))
        return x;
    fill(wide.values, 8);
    return MUCH_WORK(x), wide.values[x % 16];
}

KEPT void trace(unsigned at_level, ...)
{
    if (MOSTLY(at_level < level))
        return;
    va_list arguments;
    va_start(arguments, at_level);
    note(va_arg(arguments, double) * 8);
    note(work(va_arg(arguments, unsigned)));
    va_end(arguments);
}

// A head with the last way too would have written memory, and would leave the rest too much to resume with.
KEPT unsigned smaller_head(unsigned x, unsigned a, unsigned b, unsigned c, unsigned d, unsigned e) //@ expect: split
{
    if (__builtin_expect_with_probability(x % 4 != 3, 1, 0.85))
        return x + a;
    unsigned seen = calls++ * a;
    if (__builtin_expect_with_probability(seen & 1, 1, 0.4))
        return seen;
    MUCH_WORK(x);
    return x + seen * a + (b ^ c) * work(d) + work(e) * b;
}

#define TRY(call) try { note(call); } catch (unsigned thrown) { note(~thrown); }

int main()
{
    Wide wide{ { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 } };
    for (unsigned x = 0; x < hide(64); x++) {
        level = x % 3;
        TRY(starts_over(x));
        TRY(resumes(x, x / 8.0));
        TRY(smaller_head(x, x / 3, x + 1, x + 2, 1, 2));
        TRY(with_buffer(x));
        TRY(with_alloca(x));
        TRY(with_cleanup(x));
        TRY(always_works(x));
        TRY(kept_apart(x));
        TRY(marked_cold(x));
        TRY(marked_always_inline(x));
        TRY(with_setjmp(x));
        TRY(with_return_address(x));
        TRY(by_value(wide, x));
        TRY((trace(1, x / 4.0, x), 0)); //@ expect: split
    }
    note(with_musttail(1, hide(600000)));
    note(calls);
    note(seen_caller != nullptr);
    note(hide(&starts_over) == &starts_over);
    show("all");
}
