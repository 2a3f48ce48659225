#ifndef MATH_H
#define MATH_H
#include <stddef.h>

#ifdef SHARED
#define API __attribute__((visibility("default"))) extern
#else
#define API extern
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct table {
    int size;
#ifdef STATISTICS
    int lookups;
#endif
    const int *cells;
};

API /*+const*/int square(int x);
/*+const*/int (cube)(int);
/*+const*/const char *digit_name(int digit);
/*+pure*/int total(const struct table *table);
/*+pure*/size_t length(const char *text);
/*+pure*/double half(double x);
/*+cold*/void fail(const char *why);

int collatz(unsigned n);
int spin(unsigned n);
int factorial(int n);
int counted(int x);
int logged(int x);
int ticks(void);
int replaceable(int x);
int checked(int x);
int traced(int x);
int verbose_if_defined(int x);
int through_helper(int x);
int by_constant(int x);
int ported(int x);

#ifdef __cplusplus
}
#endif
#endif
