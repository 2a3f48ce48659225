#include "math.h"

int ported(int x) { return counted(x); }
