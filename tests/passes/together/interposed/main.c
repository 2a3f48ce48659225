// The body of a weak or interposable function says nothing about the function that runs.
//@ flags: -rdynamic -fsemantic-interposition
#include <dlfcn.h>
#include <stdio.h>

static int *step;

void weak_hook(void) { *step += 2; }
void exported_hook(void) { *step *= 3; }
unsigned share(unsigned x, unsigned divisor) { return x + divisor + ++*step; }

int main(void)
{
    void *library = dlopen("./libcounter.so", RTLD_NOW);
    step = dlsym(library, "step");
    printf("%u\n", ((unsigned (*)(int))dlsym(library, "count"))(6));
}
