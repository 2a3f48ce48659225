#include <stdint.h>
#include <stdlib.h>

uint32_t rise_length(const uint32_t *a, int n)
{
    uint32_t *t = malloc(n * sizeof *t);
    if (!t)
        return 0;
    int top = 0;
    for (int i = 0; i < n; i++) {
        while (top && t[top - 1] > a[i])
            top--;
        t[top++] = a[i];
    }
    uint32_t result = top + t[top >> 1];
    free(t);
    return result;
}
