/* The recursive reserve() writes only the counters of parts. The compiler does
 * not know that, so after each call it compounds the same list of price
 * adjustments again. */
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

struct part { struct part *inputs[2]; long reserved, orders; double price; };
struct adjustment { struct adjustment *next; double percent; };
struct contract { struct adjustment *adjustments; };

// Reserves a part and everything that it is made from.
static void reserve(struct part *part, long quantity)
{
    for (int i = 0; i < 2 && part->inputs[i]; i++)
        reserve(part->inputs[i], quantity * (i + 1));
    part->reserved += quantity;
    part->orders++;
}

static double price_factor(const struct contract *contract)
{
    double factor = 1;
    for (const struct adjustment *a = contract->adjustments; a; a = a->next)
        factor *= 1 + a->percent / 100;
    return factor;
}

struct line { int part, quantity; };

static long invoice(const struct contract *contract, struct part *parts, const struct line *lines, int count)
{
    long cents = 0;
    for (int i = 0; i < count; i++) {
        struct part *part = &parts[lines[i].part];
        reserve(part, lines[i].quantity);
        cents += (long)(lines[i].quantity * part->price * price_factor(contract));
    }
    return cents;
}

struct contract contracts[4];

int main(void)
{
    int kinds = hidden(60), adjustments = hidden(36), count = hidden(400), rounds = hidden(4500);
    struct part *parts = calloc(kinds, sizeof *parts);
    for (int i = 0; i < kinds; i++) {
        parts[i].price = 100 + rng() % 900;
        for (int k = 0; i >= kinds / 2 && k < 2; k++)
            parts[i].inputs[k] = &parts[rng() % (kinds / 2)];
    }
    for (int c = 0; c < 4; c++)
        for (int i = 0; i < adjustments; i++) {
            struct adjustment *a = malloc(sizeof *a);
            a->next = contracts[c].adjustments;
            a->percent = (int)(rng() % 9) - 4;
            contracts[c].adjustments = a;
        }
    struct line *lines = malloc(count * sizeof *lines);
    for (int i = 0; i < count; i++) {
        lines[i].part = rng() % kinds;
        lines[i].quantity = 1 + rng() % 20;
    }
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        sum = sum * 31 + invoice(&contracts[r % 4], parts, lines, count);
    for (int i = 0; i < kinds; i++)
        sum = (sum * 31 + parts[i].reserved) * 31 + parts[i].orders;
    free(lines);
    free(parts);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
