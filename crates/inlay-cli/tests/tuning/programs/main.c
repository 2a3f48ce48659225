// Usage: app FLAGS DIVISOR [vary]. With `vary`, no value is the usual one.
#include <stdio.h>
#include <stdlib.h>

unsigned filter(unsigned *data, size_t count, const int *mode, unsigned divisor);
unsigned digits(unsigned number, unsigned base, unsigned other);

static unsigned data[1000];

int main(int argc, char **argv) {
  unsigned flags = atoi(argv[1]), divisor = atoi(argv[2]), sum = 0;
  for (unsigned i = 0; i < 1000; i++)
    data[i] = i * 2654435761u;
  for (unsigned round = 0; round < 256; round++) {
    int mode[5];
    for (int bit = 0; bit < 5; bit++)
      mode[bit] = (argc > 3 ? round : flags) >> bit & 1;
    volatile unsigned base = argc > 3 ? round + 2 : divisor;
    sum += filter(data, 1000, mode, base);
    for (unsigned i = 0; i < 1000; i++)
      sum += digits(data[i], base, i + 1);
  }
  printf("%u\n", sum);
}
