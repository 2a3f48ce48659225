// mimalloc in place of the C library's allocator. The C++ library's `new` calls `malloc`, and so still throws.
#include "static.c"

#define EXPORT __attribute__((visibility("default")))

EXPORT void *malloc(size_t size) { return mi_malloc(size); }
EXPORT void *calloc(size_t count, size_t size) { return mi_calloc(count, size); }
EXPORT void free(void *old) { mi_free(old); }
EXPORT void *aligned_alloc(size_t alignment, size_t size) { return mi_aligned_alloc(alignment, size); }
EXPORT int posix_memalign(void **to, size_t alignment, size_t size) { return mi_posix_memalign(to, alignment, size); }
EXPORT void *valloc(size_t size) { return mi_valloc(size); }
EXPORT void *pvalloc(size_t size) { return mi_pvalloc(size); }
EXPORT size_t malloc_usable_size(void *block) { return mi_usable_size(block); }

// As in glibc, a size of zero frees the block, and an alignment is rounded up to a power of two.
EXPORT void *realloc(void *old, size_t size) { return old && !size ? (mi_free(old), NULL) : mi_realloc(old, size); }

EXPORT void *reallocarray(void *old, size_t count, size_t size) {
  return count && size ? mi_reallocarray(old, count, size) : realloc(old, 0);
}

EXPORT void *memalign(size_t alignment, size_t size) {
  size_t power = 1;
  while (power && power < alignment)
    power *= 2;
  return mi_memalign(power, size);
}

// mimalloc's own start, at priority 101, looks for files. A program starts with no error.
__attribute__((constructor(102))) static void clear_errno(void) { errno = 0; }
