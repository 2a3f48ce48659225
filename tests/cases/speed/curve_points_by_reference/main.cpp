// A recursive function takes three small points by reference, so each level
// stores them for the next to load. It also passes down a style that nothing
// reads, and returns a bounding box that its only outside caller ignores.
#include <algorithm>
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

struct Point { int x, y; };
struct Style { double width, opacity, dash, gap; };
struct Outline { long area; int left, top, right, bottom; };

static Point halfway(const Point &a, const Point &b) { return {(a.x + b.x) >> 1, (a.y + b.y) >> 1}; }

// Splits a quadratic curve into chords, and sums twice the signed area under them.
static Outline flatten(const Point &start, const Point &control, const Point &end, Style style, const int &depth)
{
    if (depth == 0)
        return {long(end.x - start.x) * (start.y + end.y), std::min(start.x, end.x), std::min(start.y, end.y),
                std::max(start.x, end.x), std::max(start.y, end.y)};
    Point first = halfway(start, control), second = halfway(control, end), middle = halfway(first, second);
    Outline a = flatten(start, first, middle, style, depth - 1);
    Outline b = flatten(middle, second, end, style, depth - 1);
    return {a.area + b.area, std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
            std::max(a.bottom, b.bottom)};
}

int main()
{
    int curves = hidden(100), depth = hidden(6), rounds = hidden(2000);
    Style style{double(hidden(2)), 1, 4, 2};
    std::vector<Point> path(2 * curves + 1);
    for (Point &point : path)
        point = {int(rng() % 65536), int(rng() % 65536)};
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        path[r % path.size()].x = rng() % 65536;
        for (int i = 0; i < curves; i++)
            sum = sum * 31 + flatten(path[2 * i], path[2 * i + 1], path[2 * i + 2], style, depth).area;
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
