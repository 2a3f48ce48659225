#include "../../test.h"
#include "step.h"

long calls;

int one(unsigned *to, unsigned *from, long left) { return 1 + step(to, from, left, one); }
int two(unsigned *to, unsigned *from, long left) { return 2 + step(to, from, left, two); }

int main(void)
{
    static unsigned words[200];
    for (int i = 0; i < 1000; i++) {
        words[0] = i;
        note(one(hide(words + 1), hide(words), hide(100L)));
        if (hide(0))
            note(two(hide(words + 1), hide(words), hide(100L)));
    }
    note(words[100] + calls);
    show("all");
}
