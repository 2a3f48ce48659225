// A cursor is compared with its end only where their distance cannot wrap, and any step may follow a step of one.
#include "../test.h"
#include <stdint.h>

typedef unsigned char byte;

// The last step may go past the end.
APART void by_distance(const byte *at, const byte *end)
{
    while (end - at >= 2) { //@ expect: compared
        note(*at);
        at += 3;
    }
}

// An end far below the cursor is far above it as a number.
APART void untested_start(const byte *at, const byte *end)
{
    do {
        note(*at);
        at += 3;
    } while ((intptr_t)((uintptr_t)end - (uintptr_t)at) >= 2); //@ never: compared
}

APART void moving_end(const byte *at, uintptr_t end, const uintptr_t *ends)
{
    while ((intptr_t)(end - (uintptr_t)at) > 0) { //@ never: compared
        note(*at);
        at += 3;
        end = *ends++;
    }
}

static const byte lengths[256] = { [0 ... 0xbf] = 1, [0xc0 ... 0xdf] = 2, [0xe0 ... 0xef] = 3, [0xf0 ... 0xff] = 4 };

APART unsigned by_table(const byte *at, const byte *end)
{
    unsigned sum = 0;
    while (at < end) { //@ expect: strided
        sum = sum * 31 + *at;
        at += lengths[*at];
    }
    return sum;
}

APART unsigned by_open_step(const byte *at, const byte *end)
{
    unsigned sum = 0;
    while (at < end) { //@ never: strided
        sum = sum * 31 + *at;
        at += 1 + sum % 3;
    }
    return sum;
}

int main(void)
{
    static const byte text[40] = "aé€😀bcd€€éx😀";
    for (int start = 0; start < hide(12); start++)
        for (int end = 0; end < hide(28); end++) {
            by_distance(text + start, text + end);
            untested_start(text + start, text + end);
            note(by_table(text + start, text + end));
            note(by_open_step(text + start, text + end));
        }
    show("within the text");
    by_distance(NULL, NULL);
    untested_start(text, (const byte *)-1);
    moving_end(text, (uintptr_t)text + 9, (uintptr_t[]){ (uintptr_t)text + 9, -1 });
    show("far ends");
}
