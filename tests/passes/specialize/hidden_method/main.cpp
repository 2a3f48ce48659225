// A clone for a constant object must not read a library class's table, as the method in it is not exported.
#include "../../test.h"

struct Shape {
    virtual long area(long scale) const;
};

static constexpr Shape shape;

APART long total_area(const Shape *of, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++)
        total += of->area(i);
    return total;
}

int main()
{
    for (int i = 0; i < hide(100); i++)
        note(total_area(&shape, i));
    note(total_area(hide(&shape), 3));
    show("areas");
}
