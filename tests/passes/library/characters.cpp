// A lookup in place gives the library's result to the bit, also for `EOF`.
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
    NOTE(tolower), NOTE(toupper); //@ never: inlined
}

APART __attribute__((no_builtin)) void by_library(int c)
{
    NOTE(isalpha); //@ never: inlined
}

int main()
{
    for (int c = -128; c < hide(256); c++)
        classes(c), cases(c), by_library(c);
    show("classes");
}
