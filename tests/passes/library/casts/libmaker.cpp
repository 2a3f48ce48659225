#include "classes.h"

Shared::~Shared() {}

Shared *from_library(bool is_twice) { return is_twice ? new Twice : new Shared; }

Exported *top_from_library() { return new Top; }
