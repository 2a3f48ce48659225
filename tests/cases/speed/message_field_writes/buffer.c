#include "buffer.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void grow(struct buffer *b, size_t need)
{
    size_t capacity = b->capacity ? b->capacity : 64;
    while (capacity < need)
        capacity += capacity / 2;
    if (capacity > b->limit) {
        fprintf(stderr, "buffer: %zu bytes exceed the limit of %zu; recent sizes:\n", capacity, b->limit);
        for (int i = 0; i < 8; i++)
            fprintf(stderr, "  %zu\n", b->history[(b->growths + i) % 8]);
        exit(1);
    }
    unsigned char *data = realloc(b->data, capacity);
    if (!data) {
        perror("buffer");
        exit(1);
    }
    memset(data + b->size, 0, capacity - b->size);
    if (b->verbose) {
        fprintf(stderr, "buffer: grew from %zu to %zu bytes; earlier:", b->capacity, capacity);
        for (int i = 0; i < 8; i++)
            fprintf(stderr, " %zu", b->history[(b->growths + i) % 8]);
        fputc('\n', stderr);
    }
    b->history[b->growths++ % 8] = capacity;
    b->data = data;
    b->capacity = capacity;
}

static unsigned char *reserve(struct buffer *b, size_t size)
{
    if (b->capacity - b->size < size)
        grow(b, b->size + size);
    unsigned char *at = b->data + b->size;
    b->size += size;
    return at;
}

void put_u8(struct buffer *b, uint8_t value) { *reserve(b, 1) = value; }
void put_u16(struct buffer *b, uint16_t value) { memcpy(reserve(b, 2), &value, 2); }
void put_u32(struct buffer *b, uint32_t value) { memcpy(reserve(b, 4), &value, 4); }
void put_u64(struct buffer *b, uint64_t value) { memcpy(reserve(b, 8), &value, 8); }
