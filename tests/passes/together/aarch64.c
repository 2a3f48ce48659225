// On AArch64: a guarded loop, a short copy, and a `long double`, for which there is no fused multiply-add.
//@ flags: --target=aarch64-linux-gnu -fuse-ld=lld -static
//@ runner: qemu-aarch64
#include "../test.h"
#include <string.h>

APART void add_key(const char *key, char *out, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        out[i] += *key;
}

APART void move(char *to, const char *from, size_t count) { memmove(to, from, count); } //@ expect: shortened

APART int bits(unsigned long x) { return __builtin_popcountl(x); } //@ never: multiversioned

KEPT double rounded_twice(unsigned n, long double a, long double b)
{
    return n < 2 ? a * b - 1 : rounded_twice(n - 1, a, b) + rounded_twice(n - 2, a, b);
}

int main(void)
{
    char text[] = "forty characters, and a little bit more.";
    for (int at = 0; at < hide(20); at++) {
        add_key(text + at, text + 4, 12);
        move(text + at % 7, text + 3, at);
        note_bytes(text, sizeof text);
        note(bits(checksum));
    }
    show("bytes");
    printf("%a\n", rounded_twice(5, 0.1L, 10)); //@ expect: evaluated
}
