/* The recursive intern() writes only its own global pool of nodes. The compiler
 * does not know that, so after each call it takes the length of the same long
 * text again. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t rng(void)
{
    static uint32_t state = 2463534242u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

// A search tree of letter pairs. Node 0 stands for no node.
static struct node { int key, uses, child[2]; } pool[26 * 26 + 1];
static int used;

static int intern(int at, int key)
{
    if (!at) {
        at = ++used;
        pool[at].key = key;
    }
    if (key == pool[at].key) {
        pool[at].uses++;
    } else {
        int side = key > pool[at].key, child = intern(pool[at].child[side], key);
        pool[at].child[side] = child;
    }
    return at;
}

static int count_pairs(int root, const char *text)
{
    for (size_t i = 0; i + 1 < strlen(text); i += 2)
        root = intern(root, (text[i] - 'a') * 26 + text[i + 1] - 'a');
    return root;
}

char *texts[4];

int main(void)
{
    int length = hidden(6000), rounds = hidden(500);
    for (int t = 0; t < 4; t++) {
        texts[t] = calloc(length + 1, 1);
        for (int i = 0; i < length; i++)
            texts[t][i] = i < 48 ? "acgt"[rng() % 4] : texts[t][i - 48];
    }
    int root = 0;
    for (int r = 0; r < rounds; r++)
        root = count_pairs(root, texts[r % 4]);
    uint64_t sum = root;
    for (int at = 1; at <= used; at++)
        sum = (sum * 31 + pool[at].key) * 31 + pool[at].uses;
    for (int t = 0; t < 4; t++)
        free(texts[t]);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
