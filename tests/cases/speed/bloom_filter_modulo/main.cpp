// A Bloom filter never changes its size, but the size is known only at run
// time, so every probe costs a division.
#include <cstdint>
#include <cstdio>
#include <vector>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t seed;

static uint32_t rng()
{
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

class Bloom {
    std::vector<uint8_t> cells;
    uint32_t size;
    int probes;

    uint32_t slot(uint32_t h) const { return h % size; }

public:
    Bloom(uint32_t n, int k) : cells(n), size(n), probes(k) {}

    void add(uint32_t key)
    {
        uint32_t h = key * 2654435761u, step = key * 40503u | 1;
        for (int i = 0; i < probes; i++, h += step)
            cells[slot(h)]++;
    }

    unsigned weight(uint32_t key) const
    {
        uint32_t h = key * 2654435761u, step = key * 40503u | 1;
        unsigned w = 0;
        for (int i = 0; i < probes; i++, h += step)
            w += cells[slot(h)];
        return w;
    }
};

int main()
{
    int scale = hidden(1);
    seed = scale;
    Bloom filter(9000 + rng() % 1000, 4 + scale);
    uint64_t sum = 0;
    for (int i = 0; i < 6000000; i++) {
        filter.add(rng());
        sum += filter.weight(rng());
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
