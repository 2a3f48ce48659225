#pragma once
#include <cstddef>

struct Block {
    char *begin, *end;
};

// A stack of blocks from the heap, each twice the size of the one before. Blocks that are given back are kept.
class BlockArena {
public:
    explicit BlockArena(std::size_t first_size) noexcept;
    BlockArena(const BlockArena &) = delete;
    ~BlockArena();

    Block push(std::size_t at_least);
    void pop() noexcept;
    Block top() const noexcept;
    std::size_t size() const noexcept;

private:
    struct Header;
    Header *used_ = nullptr, *kept_ = nullptr;
    std::size_t size_ = 0, next_size_;
};
