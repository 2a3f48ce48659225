// The thin layer that users see.
#pragma once
#include "bump.h"
#include "debug.h"
#include "free_list.h"

constexpr std::size_t first_block_size = 4096;

template <class T> class Pool {
public:
    T *allocate()
    {
        if (nodes_.empty())
            nodes_.insert(arena_.push(nodes_.node_size()));
        return static_cast<T *>(nodes_.allocate());
    }

    void deallocate(T *object) noexcept
    {
        debug_check_owner(this, object);
        nodes_.deallocate(object);
    }

private:
    BlockArena arena_{first_block_size};
    FreeList nodes_{sizeof(T)};
};

// Objects may be freed in any order. The stack unwinds when the last of them is.
template <class T> class Stack {
public:
    T *allocate()
    {
        void *memory = bump_.allocate(sizeof(T), alignof(T));
        if (!memory) {
            bump_ = Bump(arena_.push(sizeof(T) + alignof(T)));
            memory = bump_.allocate(sizeof(T), alignof(T));
        }
        live_++;
        return static_cast<T *>(memory);
    }

    void deallocate(T *object) noexcept
    {
        debug_check_owner(this, object);
        debug_on_free(object, sizeof(T));
        if (--live_ == 0) {
            while (arena_.size() > 1)
                arena_.pop();
            bump_ = Bump(arena_.top());
        }
    }

private:
    BlockArena arena_{first_block_size};
    Bump bump_{arena_.push(first_block_size)};
    std::size_t live_ = 0;
};
