// The recursive Cell::add() writes nothing but the counts of cells. The compiler
// does not know that, so after each call it measures the same route again.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <list>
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

struct Point { double x, y; };

// A quadtree that counts the points in each cell, and in its fullest leaf.
struct Cell {
    Point centre;
    int count = 0, peak = 0;
    std::unique_ptr<Cell> children[4];

    Cell(Point at, double half, int depth) : centre(at)
    {
        double step = half / 2;
        for (int i = 0; depth > 0 && i < 4; i++) {
            Point next{at.x + (i & 1 ? step : -step), at.y + (i & 2 ? step : -step)};
            children[i] = std::make_unique<Cell>(next, step, depth - 1);
        }
    }

    int add(Point p)
    {
        count++;
        Cell *child = children[(p.x >= centre.x) + 2 * (p.y >= centre.y)].get();
        int fullest = child ? child->add(p) : count;
        peak = std::max(peak, fullest);
        return peak;
    }
};

struct Route {
    std::list<Point> stops;

    // The length in city blocks, from the depot at the origin.
    double length() const
    {
        double total = 0;
        Point last{0, 0};
        for (const Point &stop : stops) {
            total += std::fabs(stop.x - last.x) + std::fabs(stop.y - last.y);
            last = stop;
        }
        return total;
    }
};

// Plots each order, and counts those for which a detour adds under 2% to the route.
static int plot(Cell &map, const Route &route, const std::vector<Point> &orders)
{
    int cheap = 0;
    for (const Point &order : orders) {
        map.add(order);
        cheap += order.x + order.y < 0.02 * route.length();
    }
    return cheap;
}

static Point random_point() { return {double(rng() % 1024), double(rng() % 1024)}; }

std::vector<Route> routes;

int main()
{
    int stops = hidden(48), count = hidden(500), rounds = hidden(3000);
    routes.resize(hidden(4));
    for (Route &route : routes)
        for (int i = 0; i < stops; i++)
            route.stops.push_back(random_point());
    std::vector<Point> orders(count);
    for (Point &order : orders)
        order = random_point();
    Cell map({512, 512}, 512, hidden(3));
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        sum = sum * 31 + plot(map, routes[r % routes.size()], orders);
    std::printf("%llu %d %d\n", (unsigned long long)sum, map.count, map.peak);
}
