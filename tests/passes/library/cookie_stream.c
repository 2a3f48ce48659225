// The functions of such a stream may start the first thread, which must find the stream locked.
#define _GNU_SOURCE
#include "../test.h"
#include <pthread.h>

static FILE *stream;

static void *try_lock(void *unused)
{
    puts(ftrylockfile(stream) ? "locked" : "open");
    return NULL;
}

static ssize_t write_out(void *cookie, const char *bytes, size_t count)
{
    static int calls;
    pthread_t thread;
    if (calls++ == 0 && pthread_create(&thread, NULL, try_lock, NULL) == 0)
        pthread_join(thread, NULL);
    return count;
}

int main(void)
{
    stream = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_out });
    for (int i = 0; i < hide(20000); i++)
        putc('a', stream); //@ expect: expanded
}
