#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <malloc.h>

extern "C" int own_free(int count);
extern "C" void *__real_malloc(size_t size);
extern int deleted;

volatile int wrapped, count = 100;
void *volatile block;

extern "C" void *__wrap_malloc(size_t size) { return wrapped = wrapped + 1, __real_malloc(size); }

int main() {
  int error = errno;
  block = calloc(1, 8);
  block = realloc(block, count - 100);
  bool is_freed = !block;
  block = memalign(count - 76, 10);
  bool is_aligned = block && (size_t)block % 32 == 0;
  for (int i = 0; i < count; i++) {
    block = malloc(16);
    block = new int;
    delete (int *)block;
  }
  printf("%d %d %d %d %d %d", error, is_freed, is_aligned, own_free(count), *(volatile int *)&deleted, wrapped);
}
