// A loop is split only at a condition that cannot flip back. Each runs with the flip before, at each end of, inside and
// after its range.
#include "../test.h"
#include <limits.h>

APART void left(int i) { note(i); }
APART void right(int i) { note(~i * 3L); }

APART void boundary(int count, int k)
{
    for (int i = 0; i < count; i++)
        if (i < k) //@ expect: phased
            left(i);
        else
            right(i);
}

APART void boundary_downwards(int count, int k)
{
    for (int i = count; i > 0; i--)
        if (i <= k) //@ expect: phased
            left(i);
        else
            right(i);
}

APART void wrapping(int count, unsigned char at, unsigned char k)
{
    for (int i = 0; i < count; i++, at += 40)
        if (at < k) //@ never: phased
            left(i);
        else
            right(i);
}

APART void equality(int count, int k)
{
    for (int i = 0; i < count; i++)
        if (i == k) //@ never: phased
            left(i);
        else
            right(i);
}

APART void until_seen(const char *text)
{
    int is_seen = 0;
    for (; *text; text++) {
        if (is_seen) //@ expect: phased
            left(*text);
        else
            right(*text);
        is_seen = *text == '#' ? 1 : is_seen;
    }
}

APART void until_seen_again(const char *text)
{
    int is_seen = 0;
    for (; *text; text++) {
        if (is_seen) //@ never: phased
            left(*text);
        else
            right(*text);
        is_seen = *text == '#' ? 1 : *text == '\n' ? 0 : is_seen;
    }
}

// The sum overflows only in iterations that do not compute it.
APART void tested_sometimes(const char *asks, int count, int offset, int k)
{
    for (int i = 0; i < count; i++)
        if (asks[i] == 'y') {
            if (i + offset < k)
                left(i);
            else
                right(i);
        }
}

APART int leaves_either_phase(const char *text, int k)
{
    int i = 0, last = -1;
    for (; text[i]; i++) {
        if (i < k) { //@ expect: phased
            left(last = text[i]);
        } else
            right(i);
        if (text[i] == '#')
            break;
    }
    return i * 1000 + last;
}

int main(void)
{
    for (int k = -1; k < hide(10); k++) {
        for (int count = 0; count < hide(9); count++) {
            boundary(count, k);
            boundary_downwards(count, k);
            wrapping(count, 100, k * 25);
            equality(count, k);
        }
        note(leaves_either_phase("abcd#ef", k));
    }
    show("counted");
    until_seen("ab#cd\nef#");
    until_seen("#");
    until_seen_again("ab#cd\nef#g");
    show("flags");
    tested_sometimes("yyyynnnn", 8, INT_MAX - 3, INT_MAX - 1);
    tested_sometimes("nnnnyyyy", 8, -5, 1);
    show("overflow");
}
