// All the work happens in the threads of a child process.
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

unsigned filter(unsigned *data, size_t count, const int *mode, unsigned divisor);

static void *work(void *result) {
  unsigned data[1000];
  for (unsigned i = 0; i < 1000; i++)
    data[i] = i;
  for (int round = 0; round < 100; round++)
    *(unsigned *)result += filter(data, 1000, (int[]){1, 1, 0, 0, 0}, 10);
  return 0;
}

int main(void) {
  if (fork())
    return wait(0) < 0;
  pthread_t threads[THREADS];
  unsigned results[THREADS] = {0};
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], 0, work, &results[i]);
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], 0);
    printf("%u\n", results[i]);
  }
}
