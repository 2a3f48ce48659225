#include "table.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t find_slot(const struct table *t, const struct key_type *type, const void *key)
{
    size_t slot = type->hash(key) & (t->slots - 1);
    while (t->counts[slot] && memcmp(t->keys + slot * type->size, key, type->size) != 0)
        slot = (slot + 1) & (t->slots - 1);
    return slot;
}

static void rehash(struct table *t, const struct key_type *type)
{
    size_t slots = t->slots ? 2 * t->slots : 16;
    struct table bigger = {malloc(slots * type->size), calloc(slots, sizeof *t->counts), slots, t->used};
    if (!bigger.keys || !bigger.counts) {
        fprintf(stderr, "no memory for %zu %s keys\n", slots, type->name);
        exit(1);
    }
    for (size_t i = 0; i < t->slots; i++)
        if (t->counts[i]) {
            const char *key = t->keys + i * type->size;
            size_t slot = find_slot(&bigger, type, key);
            memcpy(bigger.keys + slot * type->size, key, type->size);
            bigger.counts[slot] = t->counts[i];
        }
    table_free(t);
    *t = bigger;
}

uint32_t table_increment(struct table *t, const struct key_type *type, const void *key)
{
    if (2 * t->used >= t->slots)
        rehash(t, type);
    size_t slot = find_slot(t, type, key);
    if (!t->counts[slot]) {
        memcpy(t->keys + slot * type->size, key, type->size);
        t->used++;
    }
    return ++t->counts[slot];
}

void table_free(struct table *t)
{
    free(t->keys);
    free(t->counts);
}
