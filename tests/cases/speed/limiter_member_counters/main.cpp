// A limiter keeps its statistics in members of the same type as its output.
// Any store of a sample may alias them, so they are updated in memory for
// every sample and the loop stays scalar.
#include <cstdint>
#include <cstdio>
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

class Limiter {
public:
    void process(unsigned *out, const unsigned *in, int count, unsigned ceiling)
    {
        for (int i = 0; i < count; i++)
            out[i] = limit(in[i], ceiling);
    }

    std::uint64_t digest() const { return samples_ + 3ull * clipped_ + 7ull * energy_; }

private:
    unsigned limit(unsigned level, unsigned ceiling)
    {
        samples_++;
        clipped_ += level > ceiling;
        energy_ += level;
        return level > ceiling ? ceiling : level;
    }

    unsigned samples_ = 0, clipped_ = 0, energy_ = 0;
};

struct Channel {
    Limiter limiter;
    std::vector<unsigned> output;
};

int main()
{
    int count = hidden(2000), rounds = hidden(70000);
    std::vector<unsigned> input(count);
    for (unsigned &level : input)
        level = rng() % 4096;
    std::vector<Channel> channels(hidden(3));
    for (Channel &channel : channels)
        channel.output.resize(count);
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        Channel &channel = channels[r % channels.size()];
        channel.limiter.process(channel.output.data(), input.data(), count, 3000 + r % 1000);
        sum = sum * 31 + channel.output[r % count] + channel.limiter.digest();
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
