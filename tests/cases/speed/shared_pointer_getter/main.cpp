// A getter returns a shared_ptr by value, so the renderer raises and lowers a
// reference count for every sprite.
#include <cstdint>
#include <cstdio>
#include <memory>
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

struct Material { int tint, layer; };

class Sprite {
    std::shared_ptr<Material> material_;

public:
    int size;

    Sprite(std::shared_ptr<Material> m, int s) : material_(std::move(m)), size(s) {}
    std::shared_ptr<Material> material() const { return material_; }
};

static uint64_t draw(const std::vector<Sprite> &sprites, int layer)
{
    uint64_t ink = 0;
    for (auto &s : sprites) {
        const auto &m = s.material();
        if (m->layer <= layer)
            ink += m->tint * s.size;
    }
    return ink;
}

int main()
{
    int scale = hidden(1);
    seed = scale;
    std::vector<std::shared_ptr<Material>> materials;
    for (int i = 0; i < 16; i++)
        materials.push_back(std::make_shared<Material>(Material{int(rng() % 256), i % 4}));
    std::vector<Sprite> sprites;
    for (int i = 0; i < 600 * scale; i++)
        sprites.emplace_back(materials[i / 40 % 16], rng() % 64);
    uint64_t sum = 0;
    for (int frame = 0; frame < 40000; frame++)
        sum = sum * 31 + draw(sprites, frame % 5);
    std::printf("%llu\n", (unsigned long long)sum);
}
