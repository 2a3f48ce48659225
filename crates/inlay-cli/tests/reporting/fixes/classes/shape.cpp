#include "shape.h"

namespace shapes {

int count;

template <class T> T doubled(T value) { return value + value; }

struct Guard {
#ifdef COUNTING
    ~Guard() { count++; }
#endif
};

int Square::area() const { return side_ * side_; }
int Square::scaled(int by) const { return by * area(); }
int Square::scaled(long by) const { return count += by; }
int Square::generic() const { return doubled(side_); }
int Base::corners() const { return 0; }
int Triangle::corners() const { return 3; }
int throwing(int x) { return x < 0 ? throw x : x; }
int guarded(int x) {
    Guard guard;
    return x;
}

} // namespace shapes

int negated(int x) { return -x; }
