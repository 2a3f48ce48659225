#include "log.h"
#include <stdio.h>
#include <string.h>
#include <time.h>

enum level log_level;

/* Nearly every call returns at the first test, but the rest is too large for a compiler to inline. */
void log_event(enum level level, const char *what, size_t offset)
{
    if (level > log_level)
        return;

    static const char *const names[] = {"error", "info", "debug"};
    static char last[64];
    static unsigned repeats;
    if (strcmp(last, what) == 0) {
        repeats++;
        return;
    }
    if (repeats > 0)
        fprintf(stderr, "(repeated %u times)\n", repeats);
    repeats = 0;
    snprintf(last, sizeof last, "%s", what);

    char clock[16];
    time_t now = time(NULL);
    strftime(clock, sizeof clock, "%T", localtime(&now));
    if (offset >= 1024)
        fprintf(stderr, "%s %s: %s at %zu KiB\n", clock, names[level], what, offset / 1024);
    else
        fprintf(stderr, "%s %s: %s at byte %zu\n", clock, names[level], what, offset);
}
