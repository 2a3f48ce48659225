// A fiber goes on in another thread, after the first has ended. That thread's `errno` must be left alone.
#include "../test.h"
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <ucontext.h>

static ucontext_t fiber, home;
static char stack[1 << 16];
double rate = 2, out[1000];

APART void yield_once(void)
{
    static int calls;
    if (calls++ == 0)
        swapcontext(&fiber, &home);
}

APART void work(const double *rate, int count)
{
    errno = 0;
    for (int i = 0; i < count; i++) {
        out[i] = log(*rate) * i; //@ expect: reused
        if (RARELY(i % 100 == 5))
            yield_once();
    }
}

static void body(void) { work(&rate, 1000); }

static void *go_on(void *unused)
{
    swapcontext(&home, &fiber);
    return NULL;
}

int main(void)
{
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){ stack, 0, sizeof stack };
    fiber.uc_link = &home;
    makecontext(&fiber, body, 0);
    // glibc gives so large a stack back, with the thread's variables.
    pthread_attr_t large;
    pthread_attr_init(&large);
    pthread_attr_setstacksize(&large, 64 << 20);
    pthread_t thread;
    pthread_create(&thread, &large, go_on, NULL);
    pthread_join(thread, NULL);
    rate = 3;
    go_on(NULL);
    printf("%a\n", out[999]);
}
