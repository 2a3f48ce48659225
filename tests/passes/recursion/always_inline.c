// The copy for the last levels is not to be inlined, whatever the function says.
#include "../test.h"

static inline __attribute__((always_inline)) unsigned fib(unsigned n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int main(void) { printf("%u\n", fib(hide(20))); }
