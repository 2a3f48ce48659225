// mimalloc in place of the C library's allocator. The C++ library's `new` calls `malloc`, and so still throws.
#include "static.c"

#define EXPORT __attribute__((visibility("default")))

EXPORT void *malloc(size_t size) { return mi_malloc(size); }
EXPORT void *calloc(size_t count, size_t size) { return mi_calloc(count, size); }
EXPORT void *reallocarray(void *old, size_t count, size_t size) { return mi_reallocarray(old, count, size); }
EXPORT void *realloc(void *old, size_t size) { return mi_realloc(old, size); }
EXPORT void free(void *old) { mi_free(old); }
EXPORT void *aligned_alloc(size_t alignment, size_t size) { return mi_aligned_alloc(alignment, size); }
EXPORT void *memalign(size_t alignment, size_t size) { return mi_memalign(alignment, size); }
EXPORT int posix_memalign(void **to, size_t alignment, size_t size) { return mi_posix_memalign(to, alignment, size); }
EXPORT void *valloc(size_t size) { return mi_valloc(size); }
EXPORT void *pvalloc(size_t size) { return mi_pvalloc(size); }
EXPORT size_t malloc_usable_size(void *block) { return mi_usable_size(block); }
