#include "state.h"

enum mode mode;
struct options options;
int changing, pointed_to, debugged, seen;

void note(int value) { seen += value; }
void change(void) { changing = !changing; }
int *address(void) {
#ifdef DEBUG
    return &debugged;
#endif
    return &pointed_to;
}
