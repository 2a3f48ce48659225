// The scale comes out of a sum only where its factor stays the same.
#include "../test.h"

APART unsigned long digits(const unsigned char *at, int count, unsigned long base)
{
    return count ? *at + base * digits(at + 1, count - 1, base) : 0; //@ expect: looped factored
}

APART unsigned long mixed_bases(const unsigned char *at, int count)
{
    return count ? at[0] + at[1] * mixed_bases(at + 1, count - 1) : 0; //@ never: factored
}

int main(void)
{
    static const unsigned char text[] = "The quick brown fox jumps over the lazy dog";
    for (int count = 0; count < hide(40); count++) {
        note(digits(text, count, hide(0x9e3779b97f4a7c15)));
        note(digits(text, count, hide(0)));
        note(mixed_bases(text, count));
    }
    show("powers");
}
