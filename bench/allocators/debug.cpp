#include "debug.h"

void debug_on_allocate(void *, std::size_t) noexcept {}
void debug_on_free(void *, std::size_t) noexcept {}
void debug_check_owner(const void *, const void *) noexcept {}
