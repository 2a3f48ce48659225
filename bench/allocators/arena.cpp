#include "arena.h"
#include <new>
#include <utility>

struct alignas(std::max_align_t) BlockArena::Header {
    Header *next;
    std::size_t size;
};

BlockArena::BlockArena(std::size_t first_size) noexcept : next_size_(first_size) {}

BlockArena::~BlockArena()
{
    while (used_)
        pop();
    while (kept_)
        ::operator delete(std::exchange(kept_, kept_->next));
}

Block BlockArena::push(std::size_t at_least)
{
    Header *block = kept_;
    if (block && block->size >= at_least) {
        kept_ = block->next;
    } else {
        while (next_size_ < at_least)
            next_size_ *= 2;
        block = new (::operator new(sizeof(Header) + next_size_)) Header{nullptr, next_size_};
        next_size_ *= 2;
    }
    block->next = std::exchange(used_, block);
    size_++;
    return top();
}

void BlockArena::pop() noexcept
{
    Header *block = std::exchange(used_, used_->next);
    block->next = std::exchange(kept_, block);
    size_--;
}

Block BlockArena::top() const noexcept
{
    char *begin = reinterpret_cast<char *>(used_ + 1);
    return {begin, begin + used_->size};
}

std::size_t BlockArena::size() const noexcept
{
    return size_;
}
