/* A polynomial is evaluated by recursion: multiply the rest by x, then add.
 * That is no tail call and no plain accumulator, so each coefficient costs a
 * call and a stack frame. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t rng(void)
{
    static uint32_t state = 2463534242u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

static uint32_t evaluate(const uint32_t *coefficient, const uint32_t *end, uint32_t x)
{
    if (coefficient == end)
        return 0;
    return evaluate(coefficient + 1, end, x) * x + *coefficient;
}

int main(void)
{
    int terms = hidden(200), rounds = hidden(230000);
    uint32_t *coefficients = malloc(terms * sizeof *coefficients);
    for (int i = 0; i < terms; i++)
        coefficients[i] = rng();
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        sum = sum * 31 + evaluate(coefficients, coefficients + terms, 2 * r + 1);
    free(coefficients);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
