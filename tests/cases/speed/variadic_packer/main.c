/* A game packs its messages with a variadic pack(). Every call walks a constant
 * format and fetches the arguments through a va_list. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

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

size_t pack(unsigned char *buf, const char *format, ...);

typedef struct { unsigned id, x, y, health; } Player;

static size_t snapshot(unsigned char *buf, const Player *players, int n, unsigned tick)
{
    size_t used = pack(buf, "bwh", 1u, tick, (unsigned)n);
    for (int i = 0; i < n; i++) {
        Player p = players[i];
        used += pack(buf + used, "bwhhb", 2u, p.id, p.x, p.y, p.health);
    }
    return used;
}

int main(void)
{
    int scale = hidden(1);
    int n = 200 * scale;
    Player *players = malloc(n * sizeof *players);
    unsigned char *buf = malloc(n * 10 + 7);
    for (int i = 0; i < n; i++)
        players[i] = (Player){rnd(), i * 7, i * 13, 100};
    uint64_t sum = 0;
    for (unsigned tick = 0; tick < 61000; tick++) {
        players[tick % n].x += rnd() % 9;
        size_t used = snapshot(buf, players, n, tick);
        sum = sum * 31 + used + buf[rnd() % used];
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
