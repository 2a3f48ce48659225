#include "bump.h"
#include "debug.h"
#include <cstdint>

Bump::Bump(Block block) noexcept : top_(block.begin), end_(block.end) {}

void *Bump::allocate(std::size_t size, std::size_t alignment) noexcept
{
    std::size_t padding = -reinterpret_cast<std::uintptr_t>(top_) & (alignment - 1);
    if (padding + size > static_cast<std::size_t>(end_ - top_))
        return nullptr;
    char *memory = top_ + padding;
    top_ = memory + size;
    debug_on_allocate(memory, size);
    return memory;
}
