#include "shape.h"
#include <cstdio>

using namespace shapes;

int main(int n, char **) {
    Square square(n + 1);
    int sum = square.area() + square.scaled() + square.scaled(3L) + square.generic() + Triangle().corners();
    std::printf("%d\n", sum + throwing(n) + guarded(n) + negated(n));
}
