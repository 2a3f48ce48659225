// A stencil reads its grid through a checked accessor. The code that builds
// the exception's message makes at() too big to inline, so every cell costs
// six calls.
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

class Grid {
public:
    Grid(int width, int height) : width_(width), height_(height), cells_(width * height) {}

    int width() const { return width_; }
    int height() const { return height_; }

    int &at(int x, int y)
    {
        if (x < 0 || x >= width_ || y < 0 || y >= height_)
            throw std::out_of_range("cell " + std::to_string(x) + "," + std::to_string(y) + " is outside " +
                                    std::to_string(width_) + "x" + std::to_string(height_));
        return cells_[y * width_ + x];
    }

private:
    int width_, height_;
    std::vector<int> cells_;
};

static void diffuse(Grid &to, Grid &from)
{
    for (int y = 1; y < from.height() - 1; y++)
        for (int x = 1; x < from.width() - 1; x++) {
            int around = from.at(x - 1, y) + from.at(x + 1, y) + from.at(x, y - 1) + from.at(x, y + 1);
            to.at(x, y) = (4 * from.at(x, y) + around) >> 3;
        }
}

int main()
{
    int width = hidden(64), height = hidden(48), rounds = hidden(2600);
    Grid now(width, height), next(width, height);
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        now.at(1 + r * 7 % (width - 2), 1 + r * 5 % (height - 2)) += 100000;
        diffuse(next, now);
        std::swap(now, next);
        sum = sum * 31 + now.at(width / 2, height / 2);
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
