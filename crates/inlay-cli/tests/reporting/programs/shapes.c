// One function for each shape of call, loop and frame. Built, never run.
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))
#define COPY static inline __attribute__((always_inline))

volatile int sink;

KEEP int leaf(int x) { return sink + x; }
KEEP int other(int x) { return sink * x; }
KEEP __attribute__((cold)) void rare(int x) { sink = x; }
KEEP int callback(int x) { return sink - x; }
int (*volatile hook)(int) = callback;

KEEP int tail(int x) { return leaf(x + 1); }
KEEP int tail_through_pointer(int x) { return hook(x); }
KEEP int tail_through_table(int x) {
    static int (*const table[])(int) = {tail, tail_through_pointer, abs};
    return table[x](x);
}
KEEP int library(const char *text) { return puts(text) + 1; }

KEEP int looping(int n) {
    int sum = other(n);
    for (int i = 0; i < sink; i++) sum += leaf(i);
    return sum;
}

KEEP int failing_in_loop(int n) {
    while (sink) {
        if (sink == 7) abort();
        if (sink == n) rare(n);
    }
    return n;
}

KEEP void switching(const char *code) {
    for (;;) {
        switch (*code++) {
        case 0: other(sink); return;
        case 1: sink = 5; // falls through
        case 2: sink = leaf(2); break;
        case 3: sink *= 3; break;
        case 4: sink ^= 9; break;
        case 5: sink -= 7; break;
        case 6: sink <<= 2; break;
        }
    }
}

KEEP void leaf_switch(int code) {
    switch (code) {
    case 0: sink += 5; break;
    case 1: sink *= 3; break;
    case 2: sink ^= 9; break;
    case 3: sink |= 7; break;
    case 4: sink <<= 2; break;
    case 5: sink >>= 1; break;
    }
}

KEEP int threaded(const char *code) {
    static const void *const labels[] = {&&step, &&bump, &&stop};
    goto *labels[(int)*code++];
step:
    sink = leaf(sink);
    goto *labels[(int)*code++];
bump:
    sink++;
    goto *labels[(int)*code++];
stop:
    return other(sink) + 1;
}

COPY int small(int x) { return sink / x; }
COPY void prepared(int n) {
    other(n);
    while (sink) sink = small(n);
}
KEEP void repeating(int n) {
    while (sink != n) prepared(n++);
}

KEEP int red_zone(int n) {
    volatile int local[16];
    local[0] = local[15] = n;
    return local[0];
}
KEEP int large_frame(void) {
    char buffer[100000];
    return library(fgets(buffer, sizeof buffer, stdin)) + 1;
}
KEEP int variable_frame(int n) { return library(fgets(alloca(n), n, stdin)) + 1; }

// A function in two parts, named as Inlay names them.
KEEP int split_rest(void) __asm__("split.rest");
KEEP int split_rest(void) {
    char buffer[512];
    return library(fgets(buffer, sizeof buffer, stdin)) + 1;
}
KEEP int split(int x) {
    char buffer[512];
    return x ? split_rest() + library(fgets(buffer, sizeof buffer, stdin)) : 0;
}
KEEP int calls_part(void) { return split_rest() + 1; }

int main(int count, char **words) { return looping(count) + library(words[0]); }
