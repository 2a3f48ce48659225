/* A selection sort. LESS and SMALLEST are each `always_inline` or `noinline`. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((LESS)) int less(int a, int b) { return a < b; }

__attribute__((SMALLEST)) int smallest(const int *values, int start, int count) {
    int best = start;
#pragma clang loop unroll(disable) vectorize(disable)
    for (int i = start + 1; i < count; i++)
        if (less(values[i], values[best])) best = i;
    return best;
}

__attribute__((noinline)) void sort(int *values, int count) {
    for (int i = 0; i < count; i++) {
        int best = smallest(values, i, count), value = values[best];
        values[best] = values[i];
        values[i] = value;
    }
}

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 0, *values = malloc(count * sizeof *values);
    unsigned state = 1, sum = 0;
    for (int i = 0; i < count; i++) values[i] = (state = state * 1664525 + 1013904223) >> 8;
    sort(values, count);
    for (int i = 0; i < count; i++) sum = sum * 31 + values[i];
    printf("%u\n", sum);
}
