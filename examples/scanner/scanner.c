#include "scanner.h"
#include "log.h"

/* A byte store may change any field, so a compiler loads all four again for each byte and cannot vectorize. */
void normalize(struct scanner *scanner)
{
    for (size_t i = 0; i < scanner->length; i++) {
        unsigned char byte = scanner->text[i];
        if (scanner->fold_case && byte >= 'A' && byte <= 'Z')
            byte += 'a' - 'A';
        if (scanner->blank_controls && byte < ' ' && byte != '\n')
            byte = ' ';
        scanner->text[i] = byte;
    }
}

void count(struct scanner *scanner)
{
    const unsigned char *text = scanner->text;
    size_t words = 0, lines = 0;
    for (size_t i = 1, length = scanner->length; i < length; i++) {
        log_event(LEVEL_DEBUG, "reading", i);
        if (text[i] > 127)
            log_event(LEVEL_ERROR, "not ASCII", i);
        words += (text[i] <= ' ') & (text[i - 1] > ' ');
        lines += text[i] == '\n';
        log_event(LEVEL_DEBUG, "counted", i);
    }
    scanner->words += words;
    scanner->lines += lines;
}
