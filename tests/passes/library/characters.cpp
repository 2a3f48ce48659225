// A lookup in place gives the library's result to the bit, also for `EOF`, and outside the table where that is allowed.
#include "../test.h"
#include <cctype>

#define NOTE(function) note(function(c))

APART void classes(int c)
{
    NOTE(isblank), NOTE(iscntrl), NOTE(ispunct), NOTE(isalnum), NOTE(isupper), NOTE(islower); //@ expect: inlined
    NOTE(isalpha), NOTE(isxdigit), NOTE(isspace), NOTE(isprint), NOTE(isgraph); //@ expect: inlined
}

APART void cases(int c)
{
    NOTE(tolower), NOTE(toupper); //@ expect: inlined
}

APART __attribute__((no_builtin)) void by_library(int c)
{
    NOTE(isalpha), NOTE(toupper); //@ never: inlined
}

int main()
{
    for (int c = -128; c < hide(256); c++)
        classes(c), by_library(c);
    show("classes");
    for (int c = -300; c < hide(300); c++)
        cases(c), cases(c * 7000000);
    show("cases");
}
