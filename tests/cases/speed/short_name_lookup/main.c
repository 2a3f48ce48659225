/* Header names are a few bytes long, and matching each one against the table
 * costs calls to strlen and memcmp. */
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

static const char *names[] = {"age", "via", "host", "date", "etag", "vary", "link", "range", "allow", "accept", "cookie"};
enum { NAMES = sizeof names / sizeof *names };

struct header { const char *name; size_t length; };

static int find_header(const struct header *known, int count, const char *name)
{
    size_t length = strlen(name);
    for (int i = 0; i < count; i++)
        if (known[i].length == length && memcmp(known[i].name, name, length) == 0)
            return i;
    return -1;
}

int main(void)
{
    int count = hidden(NAMES), fields = hidden(64), rounds = hidden(110000);
    struct header known[NAMES];
    for (int i = 0; i < count; i++)
        known[i] = (struct header){names[i], strlen(names[i])};
    char **request = malloc(fields * sizeof *request);
    for (int i = 0; i < fields; i++)
        request[i] = strdup(i % 16 == 9 ? "x-id" : names[rng() % count]);
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        for (int i = 0; i < fields; i++)
            sum = sum * 31 + find_header(known, count, request[i]);
    for (int i = 0; i < fields; i++)
        free(request[i]);
    free(request);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
