// A pointer from outside cannot lead to a global whose address is never taken.
//@ with: reuse
#include "../../test.h"
#include <string.h>

extern char shared[16];
void count(int at), cut(int at), mark(void);
int counted(int at), marked(void);

APART void past_private(const char *text)
{
    for (size_t i = 0; i < strlen(text); i++)
        count(text[i]);
}

APART void past_shared(const char *text)
{
    for (size_t i = 0; i < strlen(text); i++)
        cut(i), note(i);
}

APART unsigned load_past_private(const unsigned char *step, int rounds) //@ expect: hoisted
{
    unsigned sum = 0;
    for (int i = 0; i < rounds; i++) {
        count(i);
        sum = sum * 31 + *step;
    }
    return sum;
}

APART unsigned load_past_shared(const char *step, int rounds) //@ never: hoisted
{
    unsigned sum = 0;
    for (int i = 0; i < rounds; i++) {
        cut(i);
        sum = sum * 31 + *step;
    }
    return sum;
}

// LLVM may merge the two loads into one, through a choice of addresses.
APART void either(const unsigned char *outside, const char *asks, int rounds)
{
    for (int i = 0; i < rounds; i++) {
        mark();
        if (asks[0])
            note(marked());
        else
            note(*outside);
    }
}

int main(void)
{
    past_private(hide(&shared[0]));
    note(load_past_private(hide((const unsigned char *)shared), hide(5)));
    note(load_past_shared(hide(&shared[10]), hide(5)));
    memset(shared, 'a', 15);
    past_shared(hide(&shared[0]));
    either(hide((const unsigned char *)"x"), hide(&"\1"[0]), hide(5));
    for (int i = 0; i < hide(16); i++)
        note(counted(i));
    show("globals");
}
