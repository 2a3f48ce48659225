/* A generic hash table is told its key's size and hash function by a constant
 * descriptor, which reaches the probe loop through two layers of calls. Every
 * lookup hashes through a pointer and compares with a call to memcmp(). */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "table.h"

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t rng(void)
{
    static uint32_t state = 2463534242u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

struct point { int32_t x, y; };

static uint32_t hash_id(const void *key)
{
    return *(const uint32_t *)key * 2654435761u >> 12;
}

static uint32_t hash_point(const void *key)
{
    const struct point *p = key;
    return ((uint32_t)p->x * 64 + p->y) * 2654435761u >> 12;
}

static const struct key_type id_keys = {"id", sizeof(uint32_t), hash_id};
static const struct key_type point_keys = {"point", sizeof(struct point), hash_point};

int main(void)
{
    int count = hidden(2000), rounds = hidden(5600);
    struct table users = {0}, places = {0};
    uint32_t *ids = malloc(count * sizeof *ids);
    struct point *points = malloc(count * sizeof *points);
    for (int i = 0; i < count; i++) {
        ids[i] = rng() % 300;
        points[i].x = rng() % 16;
        points[i].y = rng() % 16;
    }
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        for (int i = 0; i < count; i++) {
            sum += table_increment(&users, &id_keys, &ids[i]);
            sum += 3 * table_increment(&places, &point_keys, &points[i]);
        }
    table_free(&users);
    table_free(&places);
    free(points);
    free(ids);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
