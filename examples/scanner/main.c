/* Cleans up generated pages of text and counts their words and lines.
 * Usage: scanner [PAGES [FLAGS]], where FLAGS holds k to keep case, c to keep control bytes, v to log. */
#include "log.h"
#include "scanner.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, PAGES = 64 };

static unsigned char *generate(void)
{
    static const char letters[] = "etaoinshrdluETAOIN   \t\n";
    unsigned char *pages = malloc(PAGE * PAGES);
    unsigned state = 1;
    for (size_t i = 0; pages && i < PAGE * PAGES; i++) {
        state = state * 1664525 + 1013904223;
        pages[i] = letters[(state >> 16) % (sizeof letters - 1)];
    }
    return pages;
}

static struct scanner *open_scanner(const char *flags)
{
    struct scanner *scanner = calloc(1, sizeof *scanner);
    if (!scanner || !(scanner->text = malloc(PAGE)))
        return NULL;
    scanner->length = PAGE;
    scanner->fold_case = !strchr(flags, 'k');
    scanner->blank_controls = !strchr(flags, 'c');
    log_level = strchr(flags, 'v') ? LEVEL_DEBUG : LEVEL_ERROR;
    return scanner;
}

/* The steps are looked up at run time, as in a program with plug-ins. */
void (*volatile steps[])(struct scanner *) = {normalize, count};

int main(int argc, char **argv)
{
    long pages = argc > 1 ? atol(argv[1]) : 10000;
    struct scanner *scanner = open_scanner(argc > 2 ? argv[2] : "");
    unsigned char *source = generate();
    if (!scanner || !source)
        return EXIT_FAILURE;
    for (long page = 0; page < pages; page++) {
        log_event(LEVEL_INFO, "new page", page * PAGE);
        memcpy(scanner->text, source + page % PAGES * PAGE, PAGE);
        for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
            steps[step](scanner);
    }
    printf("%zu words, %zu lines\n", scanner->words, scanner->lines);
    return EXIT_SUCCESS;
}
