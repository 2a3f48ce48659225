/* The parser's mutually recursive functions write only the cursor and a count.
 * Even so, the tariff's divisions are done again after each call. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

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

struct tariff { long yearly, days, hours, seats, discount; };

static struct tariff tariff;
static const char *cursor;
static long groups;

static long parse_sum(void);

static long parse_term(void)
{
    if (*cursor != '(')
        return *cursor++ - '0';
    cursor++;
    long value = parse_sum();
    cursor++;
    groups++;
    return value;
}

static long parse_sum(void)
{
    long value = parse_term();
    while (*cursor == '+') {
        cursor++;
        value += parse_term();
    }
    return value;
}

static long hourly_rate(void)
{
    long rate = tariff.yearly / tariff.days / tariff.hours / tariff.seats;
    return rate - rate / tariff.discount;
}

static long bill(const char *timesheet)
{
    long total = 0;
    for (cursor = timesheet; *cursor; cursor++) {
        long hours = parse_sum();
        total += hours * hourly_rate();
    }
    return total;
}

int main(void)
{
    int entries = hidden(1000), rounds = hidden(12000);
    char *timesheet = malloc(entries * 8 + 1), *end = timesheet;
    for (int i = 0; i < entries; i++)
        end += sprintf(end, i % 16 ? "%u;" : "(%u+2)+1;", rng() % 10);
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        tariff = (struct tariff){hidden(90000000) + 977 * r, hidden(220), hidden(8), hidden(3), hidden(10)};
        sum = sum * 31 + bill(timesheet);
    }
    free(timesheet);
    printf("%llu\n", (unsigned long long)(sum + groups));
    return 0;
}
