// Once the call is direct, neither `always_inline` nor `flatten` may take BMI2 code into a function built without it.
#include "../test.h"

#define FOR_BMI2 __attribute__((target("bmi2")))

static FOR_BMI2 __attribute__((always_inline)) unsigned forced(unsigned x) { return __builtin_ia32_pext_si(x, 0x50); }
static FOR_BMI2 unsigned fast(unsigned x) { return __builtin_ia32_pext_si(x, 0x50); }
static unsigned portable(unsigned x) { return (x >> 4 & 1) | (x >> 5 & 2); }

APART unsigned sum(unsigned (*step)(unsigned), int count)
{
    unsigned total = 0;
    for (int i = 0; i < count; i++)
        total += step(i); //@ expect: devirtualized
    return total;
}

APART __attribute__((flatten)) unsigned flat_sum(unsigned (*step)(unsigned), int count)
{
    unsigned total = 0;
    for (int i = 0; i < count; i++)
        total += step(i); //@ expect: devirtualized
    return total;
}

int main(void)
{
    int has_bmi2 = __builtin_cpu_supports("bmi2");
    printf("%u %u\n", sum(has_bmi2 ? forced : portable, hide(99)), flat_sum(has_bmi2 ? fast : portable, hide(99)));
}
