#ifndef COUNTERS_H
#define COUNTERS_H
#include <stdint.h>

enum { KINDS = 3 };
struct packet { unsigned kind, size; };

extern void (*const count_by_kind[KINDS])(unsigned size);
uint64_t counters_digest(void);
#endif
