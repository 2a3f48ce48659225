// The bitcode that the optimizer inlines at hot calls. It works on the state that `allocator.c` holds.
#pragma clang attribute push(__attribute__((no_profile_instrument_function)), apply_to = function)

#include "alloc/alloc.c"

#define FAST_PATH __attribute__((used, flatten))

// `operator new`, which a C program lacks.
__attribute__((weak)) void *_Znwm(size_t size);

// The library's other operators call these. Naming them shows the optimizer whether native code replaces one.
__attribute__((weak)) void *_Znam(size_t size);
__attribute__((weak)) void _ZdlPv(void *block);
__attribute__((weak)) void _ZdaPv(void *block);
__attribute__((used)) void *const __inlay_operators[] = {_Znam, _ZdlPv, _ZdaPv};

FAST_PATH void *__inlay_malloc(size_t size) { return mi_malloc(size); }
FAST_PATH void __inlay_free(void *block) { mi_free(block); }
FAST_PATH void __inlay_free_sized(void *block, size_t size) { mi_free(block); }

// Out of memory, the library calls the new-handler and throws.
FAST_PATH void *__inlay_new(size_t size) {
  void *block = mi_malloc(size);
  return __builtin_expect(block != 0, 1) ? block : _Znwm(size);
}

#pragma clang attribute pop
