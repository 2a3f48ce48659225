// There are no registers for floats to come back in.
//@ flags: -mno-sse
#include "../test.h"

struct point {
    double x, y, z;
};

__attribute__((noinline)) static struct point place(int at) //@ expect: returning
{
    return (struct point){ at * 0.5, at * 1.5, at + 2.0 };
}

int main(void)
{
    for (int i = 0; i < hide(1000); i++) {
        struct point point = place(i);
        note((long)(point.x + point.y));
    }
    show("points");
}
