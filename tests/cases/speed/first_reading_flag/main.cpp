// A scale takes its first valid reading as the tare. The flag that records
// this flips once, but is tested for every reading, so the loop stays scalar.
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

static long total_net_weight(const std::vector<int> &readings)
{
    bool tared = false;
    int tare = 0, total = 0;
    for (int reading : readings) {
        if (!tared && reading > 0) {
            tare = reading;
            tared = true;
        }
        if (reading > tare)
            total += reading - tare;
    }
    return total;
}

int main()
{
    int count = hidden(3000), warm_up = hidden(5), rounds = hidden(29000);
    std::vector<int> readings(count);
    for (int i = warm_up; i < count; i++)
        readings[i] = 200 + rng() % 5000;
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        readings[warm_up] = 150 + r % 100;
        sum = sum * 31 + total_net_weight(readings);
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
