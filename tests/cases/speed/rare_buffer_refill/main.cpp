// Only the rare refill, which may throw, moves the reader to another block and
// changes its gain. Still, each sample stores the cursor and divides out the
// gain again.
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <vector>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static std::uint32_t rng()
{
    static std::uint32_t state = 2463534242u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

struct Block {
    double peak, full_scale;
    std::vector<short> samples;
};

class Reader {
public:
    Reader(const std::vector<Block> &blocks, double headroom) : blocks(blocks), headroom(headroom) {}

    long next()
    {
        if (cursor == end)
            refill();
        return static_cast<long>(*cursor++ * (peak / full_scale / headroom));
    }

private:
    [[gnu::noinline]] void refill()
    {
        if (index == blocks.size())
            throw std::runtime_error("read past the last block");
        const Block &block = blocks[index++];
        cursor = block.samples.data();
        end = cursor + block.samples.size();
        peak = block.peak;
        full_scale = block.full_scale;
    }

    const std::vector<Block> &blocks;
    std::size_t index = 0;
    const short *cursor = nullptr, *end = nullptr;
    double peak = 0, full_scale = 1, headroom;
};

int main()
{
    long length = hidden(1024);
    std::vector<Block> blocks(hidden(8));
    for (Block &block : blocks) {
        block.peak = 20000 + rng() % 10000;
        block.full_scale = hidden(32768);
        for (long i = 0; i < length; i++)
            block.samples.push_back(rng() % 30000);
    }
    std::uint64_t sum = 0;
    for (int r = 0, rounds = hidden(4000); r < rounds; r++) {
        Reader reader(blocks, 1.0 + r % 4);
        long total = 0;
        for (long left = length * blocks.size(); left > 0; left--)
            total += reader.next();
        sum = sum * 31 + total;
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
