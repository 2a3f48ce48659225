// Callees, callbacks, signals and other threads all change a value that the loop might keep in a register.
#include "../test.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

static int scale = 1, total;

APART void rescale(void)
{
    printf("%d\n", total);
    scale += total % 7;
    total /= 2;
}

APART void rare_callee(unsigned char *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: isolated
        if (out[i % 8]++ % 4)
            total += i * scale;
        if (RARELY(i % 16 == 5))
            rescale();
    }
}

APART void frequent_callee(int count)
{
    for (int i = 0; i < count; i++) { //@ never: guarded isolated promoted
        total += i * scale;
        rescale();
    }
}

static int compare(const void *a, const void *b)
{
    scale++;
    return *(const int *)a - *(const int *)b;
}

APART void callback(unsigned char *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: isolated
        if (out[i % 8]++ % 4)
            total += i * scale;
        if (RARELY(i % 16 == 3))
            qsort((int[]){ 2, 1 }, 2, sizeof(int), compare);
    }
}

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    is_interrupted = number;
}

APART void signalled(unsigned char *out)
{
    for (unsigned i = 0; !is_interrupted; i++) { //@ never: guarded promoted
        out[i % 8] += scale;
        if (RARELY(i == 50))
            raise(SIGUSR1);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int spin;
static long by_mutex, by_spin;

APART void locked(int count)
{
    for (int i = 0; i < count; i++) { //@ never: guarded isolated promoted
        pthread_mutex_lock(&mutex);
        by_mutex++;
        pthread_mutex_unlock(&mutex);
    }
}

// To LLVM these two touch nothing but their argument.
APART void acquire(atomic_int *lock)
{
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire))
        ;
}

APART void release(atomic_int *lock)
{
    atomic_store_explicit(lock, 0, memory_order_release);
}

APART void spin_locked(int count)
{
    for (int i = 0; i < count; i++) { //@ never: guarded isolated promoted
        acquire(&spin);
        by_spin++;
        release(&spin);
    }
}

static void *work(void *unused)
{
    locked(20000);
    spin_locked(20000);
    return unused;
}

APART void fenced(const int *key, unsigned char *out, int count)
{
    for (int i = 0; i < count; i++) { //@ never: guarded isolated promoted
        out[i] += *key;
        atomic_thread_fence(memory_order_acquire);
    }
}

APART void with_barrier(const int *key, unsigned char *out, int count)
{
    for (int i = 0; i < count; i++) { //@ never: guarded isolated promoted
        out[i] += *key;
        __asm__ volatile("" ::: "memory");
    }
}

int main(void)
{
    unsigned char out[8] = { 0 };
    rare_callee(out, 40);
    frequent_callee(3);
    callback(out, 40);
    signal(SIGUSR1, interrupt);
    signalled(out);
    fenced(&(int){ 5 }, out, 8);
    with_barrier(&(int){ 5 }, out, 8);
    note_bytes(out, 8);
    show("bytes");

    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    pthread_join(other, NULL);
    printf("%d %d %ld %ld\n", scale, total, by_mutex, by_spin);
}
