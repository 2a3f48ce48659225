// A byte store may hit the flags. Once it really does, the loop must see the new value.
#include <stdio.h>

struct filter { unsigned char invert, key; };

__attribute__((noinline)) void apply(struct filter *f, unsigned char *out, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        out[i] = f->invert ? ~(out[i] ^ f->key) : out[i] + 1;
}

__attribute__((noinline)) void apply_shared(volatile struct filter *f, unsigned char *out, int count)
{
    for (int i = 0; i < count; i++) //@ never: guarded isolated promoted
        out[i] = f->invert ? ~(out[i] ^ f->key) : out[i] + 1;
}

int main(void)
{
    static unsigned char bytes[300];
    volatile int count = 200;
    unsigned sum = 0;
    // The filter lies before, at each edge of, inside and after the bytes that are written.
    for (int at = 0; at < 298; at++) {
        bytes[at] = at & 1;
        apply((struct filter *)(bytes + at), bytes + 50, count);
        apply_shared((struct filter *)(bytes + at), bytes + 50, count);
        apply(NULL, NULL, count - 200);
        for (int i = 0; i < 300; i++)
            sum = sum * 31 + bytes[i];
    }
    printf("%u\n", sum);
}
