/* What the C and C++ drivers share. Each is run as `program INPUT ROUNDS` and prints a checksum. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(1)))

typedef struct {
    char *bytes; /* followed by a zero */
    size_t size;
    int rounds;
} Input;

static inline Input read_input(int argc, char **argv)
{
    CHECK(argc == 3);
    FILE *file = fopen(argv[1], "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    Input input = {NULL, (size_t)ftell(file), atoi(argv[2])};
    rewind(file);
    input.bytes = (char *)calloc(input.size + 1, 1);
    CHECK(input.bytes && fread(input.bytes, 1, input.size, file) == input.size);
    fclose(file);
    return input;
}

static uint64_t checksum;

static inline void add_number(uint64_t number)
{
    checksum = (checksum << 5 | checksum >> 59) * 0x9e3779b97f4a7c15u + number;
}

/* Takes a word at a time, to leave the time to the program under test. */
static inline void add_bytes(const void *start, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)start;
    uint64_t word, tail = size;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        add_number(word);
    }
    while (size--)
        tail = tail << 8 | *bytes++;
    add_number(tail);
}

static inline void add_text(const char *text)
{
    add_bytes(text, strlen(text));
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 33) % limit;
}

static inline int print_checksum(void)
{
    return printf("%016llx\n", (unsigned long long)checksum) < 0;
}
