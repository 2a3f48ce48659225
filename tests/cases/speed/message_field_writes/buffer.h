#ifndef BUFFER_H
#define BUFFER_H
#include <stddef.h>
#include <stdint.h>

struct buffer {
    unsigned char *data;
    size_t size, capacity, limit;
    size_t history[8], growths;
    int verbose;
};

void put_u8(struct buffer *b, uint8_t value);
void put_u16(struct buffer *b, uint16_t value);
void put_u32(struct buffer *b, uint32_t value);
void put_u64(struct buffer *b, uint64_t value);
#endif
