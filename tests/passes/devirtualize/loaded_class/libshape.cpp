#include "shape.h"

struct Triangle : Shape {
    long area(long scale) const override
    {
        if (scale < 0)
            throw scale;
        return scale * scale / 2;
    }
};

extern "C" const Shape *make_shape()
{
    return new Triangle;
}

extern "C" unsigned foreign_step(unsigned x)
{
    return x ^ 0x55;
}
