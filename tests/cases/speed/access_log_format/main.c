/* An access logger formats its lines with snprintf, which parses the same
 * constant format for every line. */
#include <stdint.h>
#include <stdio.h>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t seed = 12345;

static uint32_t rnd(void)
{
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

typedef struct { uint32_t ip; const char *method; unsigned status, bytes; } Request;

static int format_line(char *buf, size_t size, const Request *q)
{
    return snprintf(buf, size, "%u.%u.%u.%u %s %u %u\n", q->ip >> 24, q->ip >> 16 & 255,
                    q->ip >> 8 & 255, q->ip & 255, q->method, q->status, q->bytes);
}

int main(void)
{
    int scale = hidden(1);
    static const char *methods[] = {"GET", "POST", "HEAD", "DELETE"};
    uint64_t sum = 0;
    for (int i = 0; i < 410000 * scale; i++) {
        Request q;
        q.ip = rnd() * 251;
        q.method = methods[rnd() & 3];
        q.status = 200 + rnd() % 4 * 100;
        q.bytes = rnd() % 100000;
        char line[128];
        int n = format_line(line, sizeof line, &q);
        for (int k = 0; k < n; k++)
            sum += line[k] * (k + 1);
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
