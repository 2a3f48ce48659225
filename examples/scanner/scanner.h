#pragma once
#include <stdbool.h>
#include <stddef.h>

struct scanner {
    unsigned char *text;
    size_t length;
    bool fold_case;
    bool blank_controls;
    size_t words, lines;
};

void normalize(struct scanner *scanner);
void count(struct scanner *scanner);
