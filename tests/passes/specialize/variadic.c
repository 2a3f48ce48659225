// A clone takes its variable arguments from an array. That must hold what the registers and the stack would have.
#include "../test.h"
#include <stdarg.h>

struct pair { long number; double real; };
struct aligned { _Alignas(16) long low; long high; };
struct padded { long number; long : 64; };
struct large { long words[5]; };

#define READ(list, format) \
    for (const char *at = format; *at; at++) \
        if (*at == 'i') \
            note(va_arg(list, int)); \
        else if (*at == 'd') \
            note(va_arg(list, double) * 4); \
        else if (*at == 's') \
            note(*va_arg(list, char *)); \
        else if (*at == 'e') \
            note(va_arg(list, struct padded).number); \
        else if (*at == 'L') \
            note(va_arg(list, struct large).words[3]); \
        else { \
            struct pair pair = va_arg(list, struct pair); \
            note(pair.number + pair.real); \
        }

KEPT void twice(const char *format, ...)
{
    for (int round = 0; round < 2; round++) {
        va_list list;
        va_start(list, format);
        READ(list, format);
        va_end(list);
    }
}

KEPT void rounds_up(int first, ...)
{
    va_list list;
    va_start(list, first);
    note(va_arg(list, int));
    note(va_arg(list, struct aligned).high);
    va_end(list);
}

APART void read_list(const char *format, va_list list) { READ(list, format); }

KEPT void hands_on(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    read_list(format, list);
    va_end(list);
}

int main(void)
{
    for (int i = hide(-3); i < 9; i++) {
        twice("idsp", i, i * 0.25, "text", (struct pair){ i, 20.5 }); //@ expect: specialized
        twice(hide("iiiiiiidd"), i, 2, 3, 4, 5, 6, -i, 1.5, 2.5); //@ expect: specialized
        twice("ei", (struct padded){ i }, 7); //@ expect: specialized
        // Each kind has registers of its own, and programs get away with this.
        twice("di", i, 1.5); //@ expect: specialized
        twice(""); //@ expect: specialized
        twice("iL", i, (struct large){ { 1, 2, 3, i } }); //@ never: specialized
        rounds_up(1, i, (struct aligned){ 2, i }); //@ never: specialized
        hands_on("id", i, 0.5); //@ never: specialized
    }
    show("all");
}
