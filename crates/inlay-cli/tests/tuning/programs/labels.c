// An interpreter whose table holds the distances between labels. Training never takes `rare`.
#include <stdio.h>

__attribute__((noinline)) int write(const char *text) { return puts(text); }

__attribute__((noinline, used)) long run(const unsigned char *start, long count, long divisor) {
  static const int distances[] = {&&add - &&add, &&repeat - &&add, &&rare - &&add, &&end - &&add};
  const unsigned char *next = start;
  long sum = 0;
#define NEXT goto *(&&add + distances[*next++])
  NEXT;
add:
  sum += count / divisor;
  NEXT;
repeat:
  next = --count ? start : next;
  NEXT;
rare:
  write("rare");
  NEXT;
end:
  return sum;
}

int main(int count, char **arguments) {
  unsigned char code[] = {0, 1, count > 1 ? 2 : 0, 3};
  printf("%ld\n", run(code, 100000, count > 0));
}
