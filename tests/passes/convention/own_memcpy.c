// The code generator calls this function too, for the assignment.
int printf(const char *, ...);

__attribute__((noinline)) static void *memcpy(void *to, const void *from, unsigned long count) //@ never: unsaved
{
    while (count--)
        ((volatile char *)to)[count] = ((const char *)from)[count];
    return to;
}

struct block {
    char bytes[1000];
} one, other, *volatile from = &one, *volatile to = &other;
volatile unsigned long count = 10;

int main(void)
{
    from->bytes[500] = 7;
    from = memcpy(from, to, count);
    to = memcpy(to, from, count + 1);
    *to = *from;
    printf("%d\n", to->bytes[500]);
}
