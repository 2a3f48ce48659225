/* The loop's condition calls strlen() on a string that never changes. The loop
 * stores bytes through another pointer, so reusing the length needs a guard
 * that the two do not overlap. */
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

struct page { char *title, *slug; };

static void make_slug(char *slug, const char *title)
{
    size_t i;
    for (i = 0; i < strlen(title); i++)
        slug[i] = title[i] == ' ' ? '-' : title[i] | 0x20;
    slug[i] = '\0';
}

int main(void)
{
    int count = hidden(32), shortest = hidden(90), rounds = hidden(240000);
    struct page *pages = malloc(count * sizeof *pages);
    for (int p = 0; p < count; p++) {
        int length = shortest + rng() % 60;
        pages[p] = (struct page){calloc(length + 1, 1), malloc(length + 1)};
        for (int i = 0; i < length; i++)
            pages[p].title[i] = i % 7 == 6 ? ' ' : 'A' + rng() % 26;
    }
    uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        struct page *page = &pages[r % count];
        make_slug(page->slug, page->title);
        sum = sum * 31 + page->slug[r % shortest];
    }
    for (int p = 0; p < count; p++) {
        free(pages[p].title);
        free(pages[p].slug);
    }
    free(pages);
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
