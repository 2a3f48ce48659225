// A constant that only a rewrite exposes is none to `__builtin_constant_p`.
#include "../test.h"

static int is_known(int x) { return __builtin_constant_p(x); }
static int (*volatile ask)(int) = is_known;

int main(void)
{
    for (int i = 0; i < hide(100); i++)
        note(ask(1)); //@ expect: devirtualized
    show("answers");
}
