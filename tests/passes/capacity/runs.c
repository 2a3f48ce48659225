// One test stands for a run of capacity tests. Each run is tried with every amount of room, also where its sums wrap.
#include "../test.h"

APART unsigned grow(unsigned at)
{
    note(at);
    return 0;
}

#define PUSH(test) at = RARELY(test) ? grow(at) : at, out[at++ % 16] = 1

APART unsigned until_equal(unsigned at, unsigned limit, char *out)
{
    PUSH(at == limit); //@ expect: merged
    PUSH(at == limit);
    PUSH(at + 1 == limit);
    return at;
}

APART unsigned until_above(unsigned at, unsigned limit, char *out)
{
    PUSH(at >= limit); //@ expect: merged
    PUSH(at + 2 > limit);
    PUSH(at >= limit);
    return at;
}

APART unsigned by_difference(unsigned at, unsigned limit, char *out)
{
    PUSH(limit - at < 2); //@ expect: merged
    PUSH(limit - at < 4);
    PUSH(limit - at <= 2);
    return at;
}

APART unsigned with_other_limits(unsigned at, unsigned limit, char *out)
{
    PUSH(at >= limit); //@ never: merged
    PUSH(at >= limit / 2);
    PUSH(at >= limit / 3);
    return at;
}

APART unsigned with_open_step(unsigned at, unsigned limit, char *out)
{
    PUSH(at >= limit); //@ never: merged
    at += out[3];
    PUSH(at >= limit);
    return at;
}

// The unlikely way between the tests uses up room.
APART unsigned with_detour(unsigned at, unsigned limit, char *out)
{
    PUSH(at >= limit); //@ expect: merged
    if (RARELY(limit % 3 == 0))
        at += grow(at) + 5;
    PUSH(at >= limit);
    return at;
}

#define ALLOCATE(size) at = (at + 7) & ~7u, at = RARELY(at + size > limit) ? grow(at) : at, out[at % 16]++, at += size

APART unsigned aligned(unsigned at, unsigned limit, char *out)
{
    ALLOCATE(3); //@ expect: merged
    ALLOCATE(9);
    ALLOCATE(4);
    return at;
}

APART char *refill(char *at, char *start)
{
    note(at - start);
    return start;
}

APART char *pointers(char *at, char *end, char *start)
{
    at = RARELY(at == end) ? refill(at, start) : at, *at++ = 1; //@ expect: merged
    at = RARELY(at == end) ? refill(at, start) : at, *at++ = 2;
    at = RARELY(at == end) ? refill(at, start) : at, *at++ = 3;
    return at;
}

APART void try_all(const char *name, unsigned (*run)(unsigned, unsigned, char *))
{
    static const unsigned middles[] = { 0, 1u << 31 };
    char out[16] = { 0 };
    for (int i = 0; i < 2; i++)
        for (int at = -40; at < 40; at++)
            for (int limit = -40; limit < 40; limit++)
                note(run(middles[i] + at, middles[i] + limit, out));
    show(name);
}

int main(void)
{
    try_all("until_equal", until_equal);
    try_all("until_above", until_above);
    try_all("by_difference", by_difference);
    try_all("with_other_limits", with_other_limits);
    try_all("with_open_step", with_open_step);
    try_all("with_detour", with_detour);
    try_all("aligned", aligned);
    char *end = edge_of_memory();
    for (int room = 0; room < hide(6); room++)
        note(end - pointers(end - room, end, end - 16));
    show("pointers");
}
