#include "grid.h"
#include <vector>

struct Grid::Impl {
    int w, h;
    std::vector<uint8_t> cells;
    bool dirty;
};

Grid::Grid(int w, int h) : p(new Impl{w, h, std::vector<uint8_t>(w * h), false}) {}
Grid::~Grid() = default;

int Grid::width() const { return p->w; }
int Grid::height() const { return p->h; }
uint8_t Grid::get(int x, int y) const { return p->cells[y * p->w + x]; }

void Grid::set(int x, int y, uint8_t v)
{
    p->cells[y * p->w + x] = v;
    p->dirty = true;
}
