// The compiler shows the link a library class's table. The library exports the table, but not the method in it.
#include "../../test.h"

struct Shape {
    virtual long area(long scale) const;
};

struct Square : Shape {
    long area(long scale) const override { return scale * scale; }
};

APART long total_area(const Shape *const *shapes, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++)
        total += shapes[i]->area(i + 3); //@ expect: devirtualized
    return total;
}

int main()
{
    Shape shape;
    Square square;
    const Shape *shapes[] = { &shape, &square, &shape };
    printf("%ld\n", total_area(shapes, 3));
}
