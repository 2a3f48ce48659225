// A volatile pointer to `memset` keeps the stores that wipe a key.
#include "../../test.h"
#include <string.h>

static void *(*const volatile wipe)(void *, int, size_t) = memset;
static volatile unsigned char *volatile last_key;

APART static void derive(unsigned char *key, int seed)
{
    for (int i = 0; i < 1024; i++)
        key[i] = (seed + i) | 1;
    last_key = key;
}

APART static int encrypt(int seed)
{
    unsigned char key[1024];
    derive(key, seed);
    int result = key[seed % 1024];
    wipe(key, 0, sizeof key); //@ never: devirtualized
    return result;
}

int main(void)
{
    int total = 0, left = 0;
    for (int i = 0; i < hide(1000); i++)
        total += encrypt(i);
    for (int i = 0; i < 512; i++)
        left += last_key[i] != 0;
    printf("%d, with %d bytes left\n", total, left);
}
