#pragma once
#include <stddef.h>

enum level { LEVEL_ERROR, LEVEL_INFO, LEVEL_DEBUG };

extern enum level log_level;

void log_event(enum level level, const char *what, size_t offset);
