// Every length around the short cases, at the very end of readable memory, with each overlap and each difference.
#include "../test.h"
#include <string.h>

static int sign(int order) { return (order > 0) - (order < 0); }

APART void copy(char *to, const char *from, size_t count) { memcpy(to, from, count); } //@ expect: shortened
APART void move(char *to, const char *from, size_t count) { memmove(to, from, count); } //@ expect: shortened
APART void fill(char *to, int value, size_t count) { memset(to, value, count); } //@ expect: shortened
APART int is_equal(const char *a, const char *b, size_t count) { return !memcmp(a, b, count); } //@ expect: shortened
APART int order(const char *a, const char *b, size_t count) { return memcmp(a, b, count); } //@ expect: shortened
APART int order_of_texts(const char *a, const char *b) { return strcmp(a, b); } //@ expect: shortened
APART int order_of_starts(const char *a, const char *b, size_t most) { return strncmp(a, b, most); } //@ expect: shortened
APART size_t length(const char *text) { return strlen(text); } //@ expect: shortened

APART void copy_fixed(char *to, const char *from) { memcpy(to, from, 500); } //@ never: shortened

APART __attribute__((no_builtin)) size_t length_by_library(const char *text)
{
    return strlen(text); //@ never: shortened
}

APART void reset(char *end, int seed)
{
    for (int i = 1; i <= 64; i++)
        end[-i] = 1 + (i * 37 + seed) % 255;
}

int main(void)
{
    char *a = edge_of_memory(), *b = edge_of_memory();
    for (int count = 0; count < hide(20); count++) {
        reset(a, 0), reset(b, 1);
        copy(a - count, b - count, count);
        fill(b - count, 0x1f0 + count, count);
        note_bytes(a - 64, 64), note_bytes(b - 64, 64);
        for (int shift = -20; shift <= hide(20); shift++) {
            reset(a, shift);
            move(a - 40 + shift, a - 40, count);
            note_bytes(a - 64, 64);
        }
        for (int at = 0; at <= count; at++) {
            reset(a, 0), reset(b, 0);
            b[-1 - at] ^= 0x80;
            note(is_equal(a - count, b - count, count));
            note(sign(order(a - count, b - count, count)));
            note(sign(order_of_starts(a - count, b - count, count)));
            a[-1] = b[-1] = 0;
            note(sign(order_of_texts(a - 1 - count, b - 1 - count)));
            note(sign(order_of_texts(a - 1 - at, b - 1 - count)));
        }
        note(length(a - 1 - count) + length_by_library(a - 1 - count));
    }
    copy_fixed(a - 500, b - 500);
    note_bytes(a - 500, 500);
    show("all");
}
