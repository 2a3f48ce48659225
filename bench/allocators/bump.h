#pragma once
#include "arena.h"

// Hands out one block from its start to its end.
class Bump {
public:
    explicit Bump(Block block) noexcept;

    // Null if there is no room.
    void *allocate(std::size_t size, std::size_t alignment) noexcept;

private:
    char *top_, *end_;
};
