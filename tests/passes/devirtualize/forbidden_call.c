// The source may take the address of a function that it must not call by name.
#include "../test.h"

__attribute__((noinline, error("use the table"))) int thrice(int x) { return x * 3; }

int (*volatile operation)(int) = thrice;

int main(void)
{
    for (int i = 0; i < hide(1000); i++)
        note(operation(i)); //@ expect: devirtualized
    show("thrice");
}
