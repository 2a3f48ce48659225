#include "free_list.h"
#include "debug.h"
#include <algorithm>
#include <cstring>

FreeList::FreeList(std::size_t node_size) noexcept : node_size_(std::max(node_size, sizeof first_)) {}

void FreeList::insert(Block block) noexcept
{
    for (std::size_t index = (block.end - block.begin) / node_size_; index--;)
        deallocate(block.begin + index * node_size_);
}

void *FreeList::allocate() noexcept
{
    void *node = first_;
    std::memcpy(&first_, node, sizeof first_);
    capacity_--;
    debug_on_allocate(node, node_size_);
    return node;
}

void FreeList::deallocate(void *node) noexcept
{
    debug_on_free(node, node_size_);
    std::memcpy(node, &first_, sizeof first_);
    first_ = node;
    capacity_++;
}

bool FreeList::empty() const noexcept
{
    return !first_;
}

std::size_t FreeList::node_size() const noexcept
{
    return node_size_;
}

std::size_t FreeList::capacity() const noexcept
{
    return capacity_;
}
