#include "../../test.h"

static unsigned char counts[16], marks;
char shared[16] = "abcdefghijklmno";

APART void count(int at) { counts[at & 15]++; }
APART void cut(int at) { shared[12 - at % 4] = 0; }
int counted(int at) { return counts[at]; }
APART void mark(void) { marks++; }
int marked(void) { return marks; }
