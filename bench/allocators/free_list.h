#pragma once
#include "arena.h"

// Nodes of one size, linked through their own first bytes.
class FreeList {
public:
    explicit FreeList(std::size_t node_size) noexcept;

    void insert(Block block) noexcept;
    void *allocate() noexcept;
    void deallocate(void *node) noexcept;
    bool empty() const noexcept;
    std::size_t node_size() const noexcept;
    std::size_t capacity() const noexcept;

private:
    void *first_ = nullptr;
    std::size_t node_size_, capacity_ = 0;
};
