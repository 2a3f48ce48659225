/* Rows are exported as fixed-width columns of a few bytes each. The lengths
 * are known only at run time, so every field calls memcpy() and memset() in
 * the C library, and the calls cost more than the work. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

struct column { size_t offset, length, width; };

enum { ROW_SIZE = 32 };

static char *export_row(char *out, const char *row, const struct column *columns, int count)
{
    for (const struct column *c = columns; c < columns + count; c++) {
        memcpy(out, row + c->offset, c->length);
        memset(out + c->length, ' ', c->width - c->length);
        out += c->width;
    }
    return out;
}

int main(void)
{
    int rows = hidden(300), count = hidden(5), rounds = hidden(17000);
    struct column *columns = malloc(count * sizeof *columns);
    size_t line = 0;
    for (int c = 0; c < count; c++) {
        size_t length = 3 + rng() % 8;
        columns[c] = (struct column){rng() % (ROW_SIZE - length), length, length + 1 + c};
        line += columns[c].width;
    }
    char *table = malloc(rows * ROW_SIZE), *report = malloc(rows * line);
    for (int i = 0; i < rows * ROW_SIZE; i++)
        table[i] = 'a' + rng() % 26;
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        char *out = report;
        for (int i = 0; i < rows; i++)
            out = export_row(out, table + i * ROW_SIZE, columns, count);
        sum = sum * 31 + report[r % (out - report)];
    }
    free(report);
    free(table);
    free(columns);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
