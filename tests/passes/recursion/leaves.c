// The last levels are written out only where each call counts down by a constant. Effects keep their order.
#include "../test.h"

KEPT void by_one(int depth, unsigned path) //@ expect: unrolled
{
    if (depth <= 0)
        return;
    by_one(depth - 1, path * 2);
    by_one(depth - 1, path * 2 + 1);
    note(path);
}

KEPT unsigned by_one_and_two(int n) //@ expect: unrolled
{
    return n < 2 ? n + 5 : (by_one_and_two(n - 1) * 3) ^ by_one_and_two(n - 2);
}

KEPT void by_open_step(int depth, unsigned path) //@ never: unrolled
{
    if (depth <= 0)
        return;
    by_open_step(depth - 1, path * 2);
    by_open_step(depth - 1 - path % 2, path * 2 + 1);
    note(path);
}

int main(void)
{
    for (int depth = hide(-2); depth < hide(12); depth++) {
        by_one(depth, hide(1));
        note(by_one_and_two(depth));
        by_open_step(depth, hide(1));
        show("levels");
    }
}
