// The formats become known only in the link, each as an instruction on a constant. They must not share a routine.
#include "../../test.h"

const char **second(const char **texts);

static const char *lefts[] = { "", "+left %d" }, *rights[] = { "", "+right side %x" };

APART int left(char *to, int number) { return sprintf(to, *second(lefts) + 1, number); }
APART int right(char *to, int number) { return sprintf(to, *second(rights) + 1, number); }

int main(void)
{
    char text[40];
    for (int i = 0; i < hide(1000); i++) {
        note_bytes(text, left(text, i));
        note_bytes(text, right(text, i));
    }
    show("texts");
}
