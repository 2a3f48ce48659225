// Recursions that tempt each pass to grow a frame. Prints the bytes of stack that one step of each takes.
#include <stdint.h>
#include <stdio.h>

extern uintptr_t lowest;
extern int rare;
void probe(void *escapes);

enum { DEPTH = 20000 };

typedef struct { int on, mask, count, limit; unsigned char *data; } State;

// Too large for LLVM's inliner, and hot enough for Inlay's.
#define MIX(i) buffer[(n + i) % sizeof buffer] = n * (i + 3) >> i; probe(buffer);
#define HELPER(name, size)                                                                                             \
    static int name(int n) {                                                                                           \
        unsigned char buffer[size] = {0};                                                                              \
        MIX(0) MIX(1) MIX(2) MIX(3) MIX(4) MIX(5) MIX(6) MIX(7) return buffer[3];                                      \
    }
HELPER(wide, 200)
HELPER(wider, 240)
HELPER(widest, 1000)

static int beside_helper(State *s, int n) { return n ? wide(n) + wide(-n) + beside_helper(s, n - 1) / 3 : 0; }

static int odd(State *s, int n);
static int even(State *s, int n) { probe(s); return n ? odd(s, n - 1) / 3 + n : 1; }
static int odd(State *s, int n) { probe(s); return n ? even(s, n - 1) / 5 + wider(n) : 0; }

static int early_return(State *s, int n) {
    if (n == 0 || s->count > s->limit) return 1;
    int local[8] = {n};
    probe(local);
    return early_return(s, n - 1) / 3 + early_return(s, 0) + local[1];
}

static int around_loop(State *s, int n) {
    for (int i = 0; i < s->limit; i++)
        if (s->on) s->data[i] ^= s->mask + s->count++;
    probe(s);
    return n ? around_loop(s, n - 1) / 3 + n : 0;
}

static int two_calls(State *s, int n) {
    if (n <= 0) return probe(s), 1;
    return two_calls(s, n - 1) / 3 ^ two_calls(s, n % 2 - 1) * n;
}

static int by_pointer(State *s, int n);
static int leaf(State *s, int n) { return wide(n); }
static int (*const steps[])(State *, int) = {leaf, by_pointer};
static int by_pointer(State *s, int n) { return steps[n > rare](s, n - 1) / 3 + n; }

static int rare_call(State *s, int n) {
    if (__builtin_expect(n > rare, 0)) return rare_call(s, n - 1) / 3 + n;
    return probe(s), n;
}

static int modes(State *s, int n, int mode) {
    if (!n) return probe(s), 0;
    return mode ? modes(s, n - 1, 0) / 3 + s->mask : modes(s, n - 1, 1) / 7 - s->on;
}
static int constant_argument(State *s, int n) { return modes(s, n, 1); }

// A frame that is in no recursion, with helpers that would all like to be inlined.
__attribute__((noinline)) static void bottom(void) { probe(0); }
static int flat(State *s, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += wide(i) + wider(i) + widest(i) + widest(-i);
    lowest = UINTPTR_MAX;
    bottom();
    return sum;
}

static volatile int sink;

__attribute__((noinline, optnone)) static uintptr_t use(int (*function)(State *, int), int depth) {
    static unsigned char data[40];
    State state = {1, 3, 0, sizeof data, data};
    lowest = UINTPTR_MAX;
    sink = function(&state, depth);
    return (uintptr_t)&state - lowest;
}

#define STEP(name) printf(#name " %d\n", (int)((use(name, 2 * DEPTH) - use(name, DEPTH) + DEPTH / 2) / DEPTH))

int main(void) {
    STEP(beside_helper);
    STEP(even);
    STEP(early_return);
    STEP(around_loop);
    STEP(two_calls);
    STEP(by_pointer);
    STEP(rare_call);
    STEP(constant_argument);
    printf("flat %d\n", (int)use(flat, 100));
}
