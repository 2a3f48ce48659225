#include "math.h"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define TIMES(a, b) ((a) * (b))
#ifdef TRACING
#define TRACE(x) printf("%d\n", x)
enum { LOUD = 1 };
#else
#define TRACE(x)
enum { LOUD = 0 };
#endif

static const char *const names[] = {"zero", "one"};
static int calls, logging;
volatile int clock_register;

int square(int x) { return TIMES(x, x); }
int cube(int x) { return square(x) * x; }
const char *digit_name(int digit) { return names[digit & 1]; }
double half(double x) { return x / 2; }
int twice(int x) { return 2 * x; }

int total(const struct table *table) {
    int sum = 0;
    for (int i = 0; i < table->size; i++) sum += table->cells[i];
    return sum;
}

size_t length(const char *text) {
    size_t n = 0;
    while (text[n]) n++;
    return n;
}

void fail(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

/* None of these is proved. */
int collatz(unsigned n) {
    int steps = 0;
    for (; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
    return steps;
}
int spin(unsigned n) {
    while (n != 1) n = n * n + 1;
    return 0;
}
int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
int counted(int x) { return calls++, x; }
int logged(int x) { return logging ? puts("logged") : x; }
int ticks(void) { return clock_register; }
__attribute__((weak)) int replaceable(int x) { return x; }

/* These are proved for this build alone. */
int checked(int x) {
    assert(x >= 0);
    return x;
}
int traced(int x) {
    TRACE(x);
    return x;
}
int verbose_if_defined(int x) {
    if (VERBOSE) calls++;
    return x;
}
static void helper(void) {
#ifdef TRACING
    calls++;
#endif
}
int through_helper(int x) { return helper(), x; }
int by_constant(int x) {
    if (LOUD) calls++;
    return x;
}
int ported(int x) { return x; }
