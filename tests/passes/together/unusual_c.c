// Rare kinds of C that the passes must step around: other address spaces, other conventions, a library's name in use.
#include "../test.h"

APART int is_set(int __seg_fs *value)
{
    return *value > 3 ? puts("set") : 0;
}

__attribute__((const)) APART unsigned mix(unsigned x)
{
    BULK(x);
    return x;
}

APART void fill(unsigned __seg_gs *out, unsigned *key, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = mix(*key) + i;
}

APART __attribute__((swiftcall)) void slow(int x, long unused, void *context __attribute__((swift_context)))
{
    note(x + (size_t)context);
}

APART unsigned scan(unsigned *values, int count, size_t start)
{
    unsigned x = 1;
    for (int i = 0; i < count; i++) {
        if (RARELY(values[i] % 16 == 0))
            slow(x, 0, (void *)(start + i)); //@ never: preserving
        STIR(x);
    }
    return x;
}

APART static int bcmp(unsigned x)
{
    if (x & 1)
        BULK(x);
    return x;
}

APART static int choose(int is_wanted, unsigned x) { return is_wanted ? bcmp(x) : 1; }

unsigned values[100], key = 7;

int main(void)
{
    if (hide(0))
        is_set(0);
    for (int i = 0; i < 100; i++) {
        fill((unsigned __seg_gs *)(size_t)values, &key, hide(100));
        note(scan(values, hide(100), hide(77)));
        note(choose(1, i));
    }
    show("all");
}
