// MinHash multiplies 32-bit lanes and takes their unsigned minimum. SSE2 has
// neither instruction and emulates both, where AVX2 does eight lanes at once.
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

static std::uint32_t min_hash(const std::vector<std::uint32_t> &shingles, std::uint32_t seed)
{
    std::uint32_t least = UINT32_MAX;
    for (std::uint32_t shingle : shingles) {
        std::uint32_t hash = (shingle ^ seed) * 0x85ebca6bu;
        hash = (hash ^ hash >> 15) * 0xc2b2ae35u;
        if (hash < least)
            least = hash;
    }
    return least;
}

int main()
{
    std::vector<std::uint32_t> shingles(hidden(3000));
    for (auto &shingle : shingles)
        shingle = rng();
    std::uint64_t sum = 0;
    for (int r = 0, rounds = hidden(61000); r < rounds; r++)
        sum = sum * 31 + min_hash(shingles, rng());
    std::printf("%llu\n", (unsigned long long)sum);
}
