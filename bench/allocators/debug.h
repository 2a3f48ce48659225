// Hooks for a checked build. They are compiled once, in debug.cpp, so that users need no flags to match the library's.
#pragma once
#include <cstddef>

void debug_on_allocate(void *memory, std::size_t size) noexcept;
void debug_on_free(void *memory, std::size_t size) noexcept;
void debug_check_owner(const void *allocator, const void *memory) noexcept;
