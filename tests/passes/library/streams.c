// `getc` and `putc` work on the buffer itself, and all other functions must see what they did.
#include "../test.h"
#include <pthread.h>
#include <stdlib.h>

APART void copy(FILE *from, FILE *to)
{
    for (int c; (c = getc(from)) != EOF;) //@ expect: expanded
        note(fputc(c - 256, to)); //@ expect: expanded
}

static void *write_many(void *file)
{
    for (int i = 0; i < 200000; i++)
        putc('a', file);
    return NULL;
}

int main(void)
{
    FILE *first = tmpfile(), *second = tmpfile(), *unbuffered = tmpfile(), *read_only = fopen("/dev/null", "r");
    setvbuf(unbuffered, NULL, _IONBF, 0);
    for (int i = 0; i < 10000; i++)
        putc(i * 7, first);
    rewind(first);
    ungetc(fgetc(first) + 1, first);
    copy(first, second);
    note(feof(first) + ftell(second));
    // From reading to writing and back.
    fseek(second, 9000, SEEK_SET);
    copy(second, unbuffered);
    putc('x', second);
    fseek(second, -3, SEEK_END);
    copy(second, read_only);
    note(ferror(read_only) + ftell(unbuffered));
    show("one thread");

    // With two threads each call takes the lock, and no byte is lost.
    FILE *shared = tmpfile();
    pthread_t other;
    pthread_create(&other, NULL, write_many, shared);
    write_many(shared);
    pthread_join(other, NULL);
    note(ftell(shared));
    show("two threads");

    // Only the library's own code at exit writes this out.
    FILE *last = fopen("/dev/stdout", "a");
    fflush(stdout);
    putc('o', last);
    putc('k', last);
}
