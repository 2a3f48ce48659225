// Every observer only updates its own integers. The compiler does not know
// that, so after each virtual call it reloads the projection and works out the
// same scale again.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <memory>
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

struct Observer {
    virtual ~Observer() = default;
    virtual void see(int pixel) = 0;
    virtual long result() const = 0;
};

struct Total : Observer {
    long total = 0;
    void see(int pixel) override { total += pixel; }
    long result() const override { return total; }
};

struct Histogram : Observer {
    int bins[64] = {};
    void see(int pixel) override { bins[pixel & 63]++; }
    long result() const override { return bins[7]; }
};

struct Projection {
    double width, height, distance, zoom;

    double scale() const { return zoom * std::sqrt(width * width + height * height) / distance / (width / height); }
};

static void project(const Projection &view, const std::vector<double> &points, Observer &observer)
{
    for (double x : points)
        observer.see(static_cast<int>(x * view.scale()));
}

std::vector<Projection> views;

int main()
{
    for (int i = 0, count = hidden(5); i < count; i++)
        views.push_back({640.0 + 64 * i, 480.0 + 16 * i, 90.0 + i, 1.5});
    std::vector<std::unique_ptr<Observer>> observers;
    observers.push_back(std::make_unique<Total>());
    observers.push_back(std::make_unique<Histogram>());
    std::vector<double> points(hidden(3000));
    for (double &x : points)
        x = rng() % 1000 / 8.0;
    std::uint64_t sum = 0;
    for (int r = 0, rounds = hidden(5000); r < rounds; r++) {
        Observer &observer = *observers[r % observers.size()];
        project(views[r % views.size()], points, observer);
        sum = sum * 31 + observer.result();
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
