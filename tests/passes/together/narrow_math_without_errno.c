// As in `narrow_math.c`, where the functions are intrinsics.
//@ flags: -fno-math-errno
#include "narrow_math.c"
