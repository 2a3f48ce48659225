// With an argument, the output covers the writer's own fields.
#include <stdio.h>

static struct writer {
  unsigned char *out;
  unsigned char bytes[1000];
  unsigned char key, step;
} writer = {.key = 7, .step = 3};
static unsigned char apart[1002];

__attribute__((noinline)) void fill(struct writer *writer, unsigned char *out, size_t count) {
  for (size_t i = 0; i < count; i++)
    out[i] = (i ^ writer->key) + writer->step;
}

int main(int argc, char **argv) {
  struct writer *volatile hidden = &writer;
  volatile size_t count = 1002;
  unsigned char *out = argc > 1 ? (unsigned char *)&writer + sizeof writer.out : apart;
  unsigned sum = 0;
  for (int round = 0; round < 500; round++) {
    fill(hidden, out, count);
    sum = sum * 31 + out[round] + out[1001];
  }
  printf("%u\n", sum);
}
