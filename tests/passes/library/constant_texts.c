// A comparison with a constant text reads no further than the library would, and gives the same order.
#include "../test.h"
#include <string.h>

static int sign(int order) { return (order > 0) - (order < 0); }

APART int by_keyword(const char *text) { return strcmp(text, "while"); } //@ expect: shortened
APART int by_start(const char *text) { return strncmp("wh\xe9le", text, 4); } //@ expect: shortened
APART int by_some(const char *text, size_t most) { return strncmp(text, "while", most); } //@ expect: shortened

APART __attribute__((no_builtin)) int by_library(const char *text)
{
    return strcmp(text, "while"); //@ never: shortened
}

int main(void)
{
    static const char *const texts[] = {"", "w", "wh", "whi", "whil", "while", "whiles", "wh\xe9l", "wh\xff", "wa", "x"};
    char *end = edge_of_memory();
    for (int index = 0; index < hide(11); index++) {
        size_t length = strlen(texts[index]);
        char *text = strcpy(end - length - 1, texts[index]);
        note(sign(by_keyword(text))), note(sign(by_start(text))), note(sign(by_library(text)));
        note(sign(by_some(memcpy(end - length, texts[index], length), length)));
    }
    show("texts");
}
