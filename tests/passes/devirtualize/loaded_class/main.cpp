// The program's own targets are only guesses: a library brings a class and a function that the link never saw.
#include "../../test.h"
#include "shape.h"
#include <dlfcn.h>

struct Square : Shape {
    long area(long scale) const override { return scale * scale; }
};

struct Strip : Shape {
    long area(long scale) const override { return scale * 3; }
};

APART long total_area(const Shape *const *shapes, int count, long scale)
{
    long total = 0;
    for (int i = 0; i < count; i++)
        try {
            total += shapes[i]->area(scale); //@ expect: devirtualized
        } catch (long) {
            total += 1000;
        }
    return total;
}

APART long in_runs(const Shape *const *shapes, const char *order)
{
    long total = 1;
    for (; *order; order++)
        if (*order != '-')
            total = total * 3 + shapes[*order - '0']->area(total % 7); //@ expect: batched
    return total;
}

APART long with_other_call(const Shape *const *shapes, const char *order)
{
    for (; *order; order++) {
        long area = shapes[*order - '0']->area(5); //@ never: batched //@ expect: devirtualized
        note_bytes(&area, sizeof area);
    }
    return checksum;
}

using Step = unsigned (*)(unsigned);
static unsigned twice(unsigned x) { return x * 2; }
static unsigned next(unsigned x) { return x + 1; }

// The pointer is tested ahead of the loop, also when the loop never calls it.
APART unsigned repeat(Step step, unsigned x, int count)
{
    for (int i = 0; i < count; i++)
        if (x % 5)
            x = step(x); //@ expect: devirtualized
    return x;
}

static Step current = twice;

APART void switch_step() { current = current == twice ? next : twice; }

APART unsigned repeat_while_switching(unsigned x, int count)
{
    for (int i = 0; i < count; i++) {
        x = current(x); //@ expect: devirtualized
        switch_step();
    }
    return x;
}

// The original call may go only if each entry of the table is tested.
__attribute__((cold)) static unsigned seldom(unsigned x) { return x * 7; }
static const Step all_tested[] = { twice, next, twice }, one_left[] = { twice, next, seldom };

APART unsigned through_tables(unsigned x)
{
    x = all_tested[x % 3](x); //@ expect: devirtualized
    return one_left[x % 3](x) + 1; //@ expect: devirtualized
}

APART double without_candidates(double (*function)(double), double x)
{
    return function(x) + 1; //@ never: devirtualized
}

APART unsigned in_tail(unsigned x)
{
    [[clang::musttail]] return current(x); //@ never: devirtualized
}

int main()
{
    void *library = dlopen("./libshape.so", RTLD_NOW);
    auto make_shape = reinterpret_cast<const Shape *(*)()>(dlsym(library, "make_shape"));
    Square square;
    Strip strip;
    const Shape *shapes[] = { &square, &strip, make_shape(), &square };
    printf("%ld %ld\n", total_area(shapes, 4, 6), total_area(shapes, 4, -6));

    printf("%ld %ld\n", in_runs(shapes, "000-111-1220210"), with_other_call(shapes, "0012"));
    for (unsigned x = 0; x < hide(6); x++)
        printf("%u\n", through_tables(x));

    Step foreign = reinterpret_cast<Step>(dlsym(library, "foreign_step"));
    printf("%u %u %u %u\n", repeat(twice, 1, 4), repeat(next, 1, 9), repeat(foreign, 1, 3), repeat(nullptr, 5, 3));
    printf("%u\n", repeat_while_switching(1, 7));
    printf("%u\n", in_tail(4));
    printf("%g\n", without_candidates(reinterpret_cast<double (*)(double)>(dlsym(library, "cbrt")), 8));
}
