#include <stddef.h>

// Five flags and a divisor steer this loop.
__attribute__((noinline)) unsigned filter(unsigned *data, size_t count, const int *mode, unsigned divisor) {
  int negate = mode[0], square = mode[1], clamp = mode[2], shift = mode[3], mix = mode[4];
  unsigned sum = 0;
  for (size_t i = 0; i < count; i++) {
    unsigned x = data[i];
    if (negate)
      x = -x;
    if (square)
      x *= x;
    if (clamp && x > 1000)
      x = 1000;
    if (shift)
      x >>= 3;
    if (mix)
      x ^= sum;
    sum += x / divisor;
  }
  return sum;
}

__attribute__((noinline)) unsigned digits(unsigned number, unsigned base, unsigned other) {
  return number % base + number / base % base + number % other;
}
