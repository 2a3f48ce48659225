// A constant format is written without the library, unless the result does not fit or has more than integers and texts.
//@ flags: -D_FORTIFY_SOURCE=0 -Wno-format
#include "../test.h"
#include <limits.h>
#include <string.h>

static char line[200];

#define CHECK(call) (memset(line, '#', sizeof line), note(call), note_bytes(line, sizeof line))

int __snprintf_chk(char *, size_t, int, size_t, const char *, ...);

APART void numbers(size_t room, int small, long large)
{
    CHECK(snprintf(line, room, "%d %i|%u %x %X", small, small, small, small, small)); //@ expect: expanded
    CHECK(snprintf(line, room, "%ld%%%llu,%zx", large, large, large)); //@ expect: expanded
    CHECK(snprintf(line, room, "%04d %02x %021ld %0d", small, small, large, small)); //@ expect: expanded
    CHECK(__snprintf_chk(line, room, 1, hide(sizeof line), "<%d>", small)); //@ expect: expanded

    CHECK(snprintf(line, room, "%4d", small)); //@ never: expanded
    CHECK(snprintf(line, room, "%+d %-3u", small, small)); //@ never: expanded
    CHECK(snprintf(line, room, "%hd", small)); //@ never: expanded
    CHECK(snprintf(line, room, "%d %f", small, 0.5)); //@ never: expanded
    CHECK(snprintf(line, room, "%d.", large)); //@ never: expanded
}

APART void texts(size_t room, const char *text, int character)
{
    CHECK(snprintf(line, room, "%s=%c;%s", text, character, text)); //@ expect: expanded
    CHECK(sprintf(line, "[%s]%c", text, character)); //@ expect: expanded
    CHECK(snprintf(line, room, "%.2s!", text)); //@ never: expanded
    CHECK(snprintf(line, room, "%ls!", L"wide")); //@ never: expanded
}

// These two share a routine, and only the first has a buffer for sure.
APART void into_buffer(int number)
{
    char own[20];
    snprintf(own, hide(sizeof own), "id%d", number);
    for (int i = 0; i < 100; i++)
        note(snprintf(own, number, "id%d", i) + own[0]);
}

APART void measure(char *to, size_t room, int number)
{
    note(snprintf(to, room, "id%d", number));
    if (to)
        note(*to);
}

APART void append(char *to, int number)
{
    note(snprintf(to, 50, "%s,%d", hide(to), number));
    note(sprintf(to, "%s;%d", hide(to), number));
    note_bytes(to, strlen(to));
}

int main(void)
{
    static const long values[] = { 0, 1, -1, 9, 10, -10, 15, 16, 999, -1000, INT_MAX, INT_MIN, LONG_MAX, LONG_MIN };
    for (size_t room = 0; room < 80; room++) {
        for (size_t i = 0; i < sizeof values / sizeof *values; i++)
            numbers(room, values[i], values[i]);
        texts(room, hide("word"), 'x' + 256);
        texts(room, hide(""), 0);
        texts(room, hide((char *)NULL), -1);
    }
    into_buffer(hide(9));
    measure(hide((char *)NULL), hide(0), 5);
    append(strcpy(line, "start"), hide(7));
    show("all");
}
