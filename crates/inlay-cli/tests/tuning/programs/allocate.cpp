#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <string>
#include <thread>

#ifdef OWN_OPERATORS
// Its blocks start behind a header, so they and the allocator's must not meet.
void *operator new(size_t size) { return static_cast<char *>(malloc(size + 16)) + 16; }
void operator delete(void *block) noexcept { free(block ? static_cast<char *>(block) - 16 : nullptr); }
#endif

int main() {
  auto *words = new std::map<int, std::string>;
  for (int i = 0; i < 50000; i++) {
    (*words)[i * 7 % 1000] = std::string(20 + i % 50, 'x');
    words->erase(i % 1000);
  }
  size_t sum = 0;
  for (auto &[key, word] : *words)
    sum += key * word.size();
  std::thread([=] { delete words; }).join();

  char *volatile copy = strdup("from the C library");
  printf("%zu %s\n", sum, copy);
  free(copy);
#ifndef OWN_OPERATORS
  try {
    volatile size_t huge = size_t(1) << 62;
    copy = new char[huge];
  } catch (std::bad_alloc &) {
    puts("thrown");
  }
#endif
}
