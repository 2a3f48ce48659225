// A filter splits its range recursively and convolves each piece. Both callers
// pass a constant kernel, but the one shared body loops over its taps and
// divides by its divisor at run time.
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

struct Kernel {
    int taps, divisor;
    int weights[7];
};

constexpr Kernel smooth{5, 16, {1, 4, 6, 4, 1}};
constexpr Kernel slope{3, 2, {-1, 0, 1}};

static void filter(const Kernel &kernel, int *out, const int *in, int count)
{
    if (count > 256) {
        int half = count / 2;
        filter(kernel, out, in, half);
        filter(kernel, out + half, in + half, count - half);
        return;
    }
    for (int i = 0; i < count; i++) {
        int total = 0;
        for (int tap = 0; tap < kernel.taps; tap++)
            total += kernel.weights[tap] * in[i + tap];
        out[i] = total / kernel.divisor;
    }
}

int main()
{
    int count = hidden(2048), rounds = hidden(11000);
    std::vector<int> signal(count + 6), smoothed(count + 2), edges(count);
    for (int &sample : signal)
        sample = rng() % 4096;
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        signal[r % count] = rng() % 4096;
        filter(smooth, smoothed.data(), signal.data(), count + 2);
        filter(slope, edges.data(), smoothed.data(), count);
        sum = sum * 31 + edges[r % count];
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
