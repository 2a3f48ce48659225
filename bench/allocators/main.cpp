// Run as `program pool|stack single|in_order|reversed BATCH ROUNDS`. With WITH_BOOST, Boost.Pool plays both parts.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#ifdef WITH_BOOST
#include <boost/pool/pool.hpp>

// Boost's fastest form: no lock, and a free list in no order.
template <class T> class Pool {
public:
    T *allocate() { return static_cast<T *>(pool_.malloc()); }
    void deallocate(T *object) { pool_.free(object); }

private:
    boost::pool<> pool_{sizeof(T)};
};
template <class T> class Stack : public Pool<T> {};
#else
#include "allocators.h"
#endif

struct Object {
    std::uint64_t key, value;
};

// Each pattern gets its allocator by reference and stays out of line, as in a program that has other things to do.
// Every address is stored, so no allocation can be optimized away.
template <class Allocator> [[gnu::noinline]] std::uint64_t single(Allocator &allocator, std::vector<Object *> &batch)
{
    std::uint64_t sum = 0, number = 0;
    for (Object *&object : batch) {
        object = allocator.allocate();
        object->value = number++;
        sum += object->value;
        allocator.deallocate(object);
    }
    return sum;
}

template <class Allocator> [[gnu::noinline]] void allocate_all(Allocator &allocator, std::vector<Object *> &batch)
{
    std::uint64_t number = 0;
    for (Object *&object : batch) {
        object = allocator.allocate();
        object->value = number++;
    }
}

template <class Allocator, class Iterator>
[[gnu::noinline]] std::uint64_t free_all(Allocator &allocator, Iterator at, Iterator end)
{
    std::uint64_t sum = 0;
    for (; at != end; ++at) {
        sum += (*at)->value;
        allocator.deallocate(*at);
    }
    return sum;
}

template <class Allocator> std::uint64_t run(std::string_view pattern, std::vector<Object *> batch, long rounds)
{
    Allocator allocator;
    std::uint64_t sum = 0;
    bool is_single = pattern == "single", in_order = pattern == "in_order";
    while (rounds--) {
        if (is_single) {
            sum += single(allocator, batch);
        } else {
            allocate_all(allocator, batch);
            sum += in_order ? free_all(allocator, batch.begin(), batch.end())
                            : free_all(allocator, batch.rbegin(), batch.rend());
        }
    }
    return sum;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    auto *measure = std::string_view(argv[1]) == "pool" ? run<Pool<Object>> : run<Stack<Object>>;
    unsigned long long sum = measure(argv[2], std::vector<Object *>(std::atol(argv[3])), std::atol(argv[4]));
    std::printf("%llu\n", sum);
}
