// The recursive find() writes nothing but ints. The compiler does not know
// that, so after each call it reloads the lens's doubles and works out the
// same depth of field again.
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

struct Lens {
    double focal, aperture, blur, focus;

    double hyperfocal() const { return focal * focal / aperture / blur + focal; }
    double near_limit() const { return focus / (1 + (focus - focal) / hyperfocal()); }
    double far_limit() const { return focus / (1 - (focus - focal) / hyperfocal()); }
};

static int find(int *parent, int point)
{
    if (parent[point] != point)
        parent[point] = find(parent, parent[point]);
    return parent[point];
}

// Counts the points whose cluster is in focus.
static int count_sharp(const Lens &lens, int *parent, const double *depth, int count)
{
    int sharp = 0;
    for (int point = 0; point < count; point++) {
        double distance = depth[find(parent, point)];
        double near = lens.near_limit(), far = lens.far_limit();
        sharp += (distance >= near) & (distance <= far);
    }
    return sharp;
}

std::vector<Lens> lenses;

int main()
{
    int count = hidden(3000), rounds = hidden(5500);
    for (int i = 0, kinds = hidden(7); i < kinds; i++)
        lenses.push_back({35.0 + 5 * i, 2.0 + i, 0.03, 2000.0 + 300 * i});
    std::vector<int> parent(count);
    std::vector<double> depth(count);
    for (int i = 0; i < count; i++) {
        parent[i] = i % 8 == 7 ? i - 1 : i;
        depth[i] = 500 + rng() % 6000;
    }
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        sum = sum * 31 + count_sharp(lenses[r % lenses.size()], parent.data(), depth.data(), count);
    std::printf("%llu\n", (unsigned long long)sum);
}
