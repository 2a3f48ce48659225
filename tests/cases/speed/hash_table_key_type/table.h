#ifndef TABLE_H
#define TABLE_H
#include <stddef.h>
#include <stdint.h>

struct key_type {
    const char *name;
    size_t size;
    uint32_t (*hash)(const void *key);
};

struct table {
    char *keys;
    uint32_t *counts;
    size_t slots, used;
};

// Counts one more sighting of the key and returns how many there have been.
uint32_t table_increment(struct table *t, const struct key_type *type, const void *key);
void table_free(struct table *t);
#endif
