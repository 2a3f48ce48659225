// A clone takes an argument or a field as constant only if it is so for the whole call.
#include "../test.h"

typedef unsigned (*step)(unsigned);
struct options { unsigned divisor; step each; };

static unsigned twice(unsigned x) { return x * 2 + 1; }
static unsigned thrice(unsigned x) { return x * 3; }

APART unsigned fold(const unsigned *in, int count, unsigned divisor, step each)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum += each(in[i]) / divisor;
    return sum;
}

// The two constants trade places at each level.
APART unsigned alternate(unsigned x, int depth, unsigned divisor, unsigned other)
{
    return depth ? alternate(x + 1, depth - 1, other, divisor) * 5 ^ x / divisor : x % other;
}

APART unsigned inner(const struct options *options, unsigned x) { return x / options->divisor + x % options->divisor; }
APART unsigned outer(const struct options *options, unsigned x) { return inner(options, x) + inner(options + 1, x); }

APART unsigned bump(struct options *options, unsigned x)
{
    unsigned before = x / options->divisor;
    ((volatile struct options *)options)->divisor++;
    return before + x / options->divisor;
}

static struct options *escaped;

APART void change_escaped(void) { escaped->divisor += 2; }

APART unsigned read_around_change(const struct options *options, unsigned x)
{
    unsigned before = x / options->divisor;
    change_escaped();
    return before + x / options->divisor;
}

APART unsigned fields(unsigned x)
{
    struct options pair[2] = { { 7, twice }, { 9, twice } };
    return outer(pair, x) + 1; //@ expect: specialized
}

APART unsigned field_set_on_one_path(unsigned x)
{
    struct options options = { 7, twice };
    if (x & 1)
        ((volatile struct options *)&options)->divisor = x;
    return inner(&options, x) + 1; //@ never: specialized
}

APART unsigned field_written_by_callee(unsigned x)
{
    struct options options = { 7, twice };
    return bump(&options, x) + 1; //@ never: specialized
}

APART unsigned field_written_through_global(unsigned x)
{
    struct options options = { 7, twice };
    escaped = &options;
    return read_around_change(&options, x) + 1; //@ never: specialized
}

// The callee changes its own copy.
struct wide { unsigned divisor, more[15]; };
struct wide shared = { 7 };

APART unsigned by_value(struct wide copy, unsigned x)
{
    copy.more[x % 15] = ++copy.divisor;
    return x / copy.divisor + copy.more[3];
}

// What a clone writes through a constant address, it no longer writes through an argument.
unsigned counter;

APART void add_share(unsigned *to, unsigned x, unsigned divisor) { *to += x / divisor + (to == &counter); }

// A clone has the address and the static variables of its original.
APART unsigned is_me(void *candidate, unsigned x, unsigned divisor)
{
    static unsigned calls;
    return (candidate == (void *)is_me) * 1000 + x / divisor + ++calls;
}

APART unsigned with_labels(unsigned x, unsigned divisor)
{
    static const void *const labels[] = { &&even, &&odd, &&even };
    goto *labels[x % 3];
even:
    return x / divisor;
odd:
    return x % divisor;
}

__attribute__((optnone, noinline)) unsigned unoptimized(unsigned x, unsigned divisor) { return x / divisor; }

APART double rounded_twice(double a, double b, double c, unsigned divisor) { return (a * b + c) / divisor; }

int main(void)
{
    unsigned in[] = { 10, 200, 3000, 40000 };
    for (unsigned x = 100; x < hide(104); x++) {
        note(fold(in, x % 5, 7, twice)); //@ expect: specialized
        note(fold(in, x % 5, 7, thrice)); //@ expect: specialized
        note(fold(in, x % 5, x, hide(twice))); //@ never: specialized
        note(alternate(x, x % 7, 3, 11)); //@ expect: specialized
        note(fields(x));
        note(field_set_on_one_path(x));
        note(field_written_by_callee(x));
        note(field_written_through_global(x));
        note(by_value(shared, x)); //@ never: specialized
        note(shared.divisor);
        counter = x;
        add_share(&counter, x, 3); //@ expect: specialized
        note(counter);
        note(is_me(hide((void *)is_me), x, 3)); //@ expect: specialized
        note(is_me(hide((void *)main), x, x));
        note(with_labels(x, 3)); //@ never: specialized
        note(unoptimized(x, 3)); //@ never: specialized
    }
    show("integers");
    printf("%a\n", rounded_twice(0.1, 10, -1, 2)); //@ expect: specialized
}
