// A pipeline keeps its stages in std::function and calls one for every value.
// Only three lambdas are ever stored, and the target is the same throughout
// the inner loop.
#include <cstdint>
#include <cstdio>
#include <functional>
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

class Pipeline {
public:
    void add(std::function<int(int)> stage) { stages_.push_back(std::move(stage)); }

    void run(std::vector<int> &values) const
    {
        for (const auto &stage : stages_)
            for (int &value : values)
                value = stage(value);
    }

private:
    std::vector<std::function<int(int)>> stages_;
};

int main()
{
    int count = hidden(2000), rounds = hidden(9200), bias = hidden(37), ceiling = hidden(60000);
    Pipeline pipeline;
    pipeline.add([bias](int value) { return value + bias; });
    pipeline.add([](int value) { return value ^ value >> 3; });
    pipeline.add([ceiling](int value) { return value > ceiling ? value - ceiling : value; });
    std::vector<int> values(count);
    for (int &value : values)
        value = rng() % ceiling;
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        pipeline.run(values);
        sum = sum * 31 + values[r % count];
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
