// LLVM works out a `float` function of a constant in `double`, and `powi` with `pow`. The library may round otherwise.
#include "../test.h"
#include <math.h>

#define NOTE(value) ({ __typeof__(value) it = value; note_bytes(&it, sizeof it); })

APART void table(float x, int n, int count)
{
    for (int i = 0; i < count; i++) {
        for (int step = 1; step <= 6; step++) {
            NOTE(tanf(x * step));
            NOTE(sinhf(x * step));
            NOTE(log10f(x * step));
            NOTE(atan2f(x, step));
            NOTE(powf(x * step, 1.7f));
            NOTE(__builtin_powi(x * step * 1.1, n));
        }
        note(i / n);
    }
}

int main(void)
{
    table(0.37f, 13, hide(100)); //@ expect: specialized
    table(1.23f, 7, hide(100)); //@ expect: specialized
    show("table");
}
