/* Runs a program for a tenth of a CPU second at most. `ulimit` counts whole seconds. */
#include <sys/time.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 100000}, NULL);
    return execv(arguments[1], arguments + 1);
}
