// A fiber goes on in another thread, whose locale differs. The address of the first thread's table must not be kept.
#include "../test.h"
#include <cctype>
#include <pthread.h>
#include <ucontext.h>

static ucontext_t fiber, home;
static char stack[1 << 16];

APART static void count()
{
    for (int round = 0; round < hide(2); round++) {
        int letters = 0;
        for (int i = 0; i < hide(256000); i++)
            letters += isalpha(i % 256) != 0; //@ expect: inlined
        note(letters);
        swapcontext(&fiber, &home);
    }
}

static void *go_on(void *)
{
    // What `uselocale` would do, with no need for an installed locale.
    static const unsigned short no_letters[256] = {};
    *hide(&__ctype_b_loc)() = no_letters;
    swapcontext(&home, &fiber);
    return nullptr;
}

int main()
{
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    makecontext(&fiber, count, 0);
    swapcontext(&home, &fiber);
    pthread_t thread;
    pthread_create(&thread, nullptr, go_on, nullptr);
    pthread_join(thread, nullptr);
    show("letters");
}
