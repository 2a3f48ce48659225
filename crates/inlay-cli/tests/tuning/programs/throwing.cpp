// A recursive callee that is steered by one argument, and that throws through its caller's loop.
#include <cstdio>
#include <cstdlib>

__attribute__((noinline)) unsigned walk(unsigned number, unsigned base) {
  if (number == 4321)
    throw base;
  return number < base ? number : walk(number / base, base) * walk(number % base, base) + 1;
}

int main(int, char **argv) {
  volatile unsigned base = atoi(argv[1]);
  unsigned sum = 0;
  for (unsigned number = 0; number < 50000; number++) {
    try {
      sum += walk(number, base);
    } catch (unsigned thrown) {
      sum ^= thrown + number;
    }
  }
  printf("%u\n", sum);
}
