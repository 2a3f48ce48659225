#include "classes.h"

Shared::~Shared() {}

Shared *from_library(bool is_twice) { return is_twice ? new Twice : new Shared; }
