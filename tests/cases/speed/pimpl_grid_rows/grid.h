#ifndef GRID_H
#define GRID_H
#include <cstdint>
#include <memory>

class Grid {
    struct Impl;
    std::unique_ptr<Impl> p;

public:
    Grid(int w, int h);
    ~Grid();
    int width() const;
    int height() const;
    uint8_t get(int x, int y) const;
    void set(int x, int y, uint8_t v);
};
#endif
