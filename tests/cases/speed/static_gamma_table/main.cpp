// An image filter reaches its tables through a function-local static, so every
// pixel tests the guard of a static that was built long ago.
#include <cmath>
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

struct Tables {
    uint8_t gamma[256], inverse[256];

    Tables()
    {
        for (int i = 0; i < 256; i++) {
            gamma[i] = std::lround(255 * std::pow(i / 255.0, 2.2));
            inverse[i] = std::lround(255 * std::pow(i / 255.0, 1 / 2.2));
        }
    }

    static const Tables &get()
    {
        static const Tables t;
        return t;
    }
};

struct Image {
    std::vector<uint8_t> pixels;

    void blend(const Image &other)
    {
        for (size_t i = 0; i < pixels.size(); i++) {
            int a = Tables::get().gamma[pixels[i]], b = Tables::get().gamma[other.pixels[i]];
            pixels[i] = Tables::get().inverse[(a + b) / 2];
        }
    }
};

int main()
{
    int scale = hidden(1);
    seed = scale;
    std::vector<Image> images(4 + scale);
    for (auto &im : images)
        for (int i = 0; i < 2048; i++)
            im.pixels.push_back(rng());
    uint64_t sum = 0;
    for (int r = 0; r < 30000; r++) {
        images[0].blend(images[1 + r % 4]);
        sum = sum * 31 + images[0].pixels[r % 2048];
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
