// In a function of another name, LLVM would narrow this `sqrt` to a call of `sqrtf`.
#include "../test.h"

double sqrt(double);

APART float sqrtf(float x) //@ never: split
{
    if (MOSTLY(x == 4))
        return 2;
    float root = sqrt(x);
    fflush(stdout);
    return root;
}

int main(void)
{
    for (int i = 0; i < hide(1000); i++)
        note(hide(&sqrtf)(hide(i == 7 ? 100 : 4)));
    float root = hide(&sqrtf)(hide(-1));
    printf("%lx %d\n", checksum, root != root);
}
