// A load ahead of the loop must not fault, and a store must not appear on a path that had none.
#include "../test.h"
#include <setjmp.h>

typedef unsigned char byte;
struct table { int bias; };
struct coder { int has_table; struct table *table; };

APART void zero_times(const int *key, byte *out, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        out[i] += *key;
}

APART void leaves_first(const int *key, byte *out, int count)
{
    for (int i = 0; i < count && out[i]; i++) //@ expect: guarded
        out[i] += *key;
}

// No store is in doubt here, so no test is needed.
APART int only_reads(const int *key, const byte *in, int count)
{
    int sum = 0;
    for (int i = 0; i < count && in[i]; i++) //@ expect: promoted
        sum += in[i] * *key;
    return sum;
}

APART void behind_flag(struct coder *c, byte *out, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        out[i] += c->has_table ? c->table->bias : 1;
}

// The first store replaces the pointer, before it is followed for the first time.
APART void pointer_mended_first(struct coder *c, void **slots, struct table *good, byte *out, int count)
{
    for (int i = 0; i < count; i++) {
        __builtin_memcpy(slots + i, &good, sizeof good);
        out[i] += c->table->bias;
    }
}

static jmp_buf back;

APART void check(const int *key)
{
    if (!key)
        longjmp(back, 1);
}

APART void after_call_that_may_not_return(const int *key, byte *out, int count)
{
    for (int i = 0; i < count; i++) {
        check(key);
        out[i] += *key;
    }
}

APART void count_matches(long *matches, byte *bytes, int count)
{
    for (int i = 0; i < count; i++) //@ expect: guarded
        if (bytes[i]++ == 200 + *matches)
            ++*matches;
}

APART void unmap(int *key, int *is_mapped)
{
    munmap(key, 4096);
    *is_mapped = 0;
}

// The loop comes back from its rare path with the page gone.
APART void unmapped_on_rare_path(int *key, int *is_mapped, byte *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: guarded
        if (MOSTLY(out[i] < 100))
            out[i] += *key;
        if (RARELY(out[i] == 99))
            unmap(key, is_mapped);
    }
}

struct pair { long first, second; };

// That the second field can be read says something of the first only if they share a page.
APART void beside_witness(struct pair *pair, const byte *wanted, byte *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: guarded
        long sum = pair->second;
        if (wanted[i])
            sum += pair->first;
        out[i] = sum;
    }
}

APART void ahead_of_cell(struct pair *pair, const byte *wanted, byte *out, int count)
{
    for (int i = 0; i < count; i++) { //@ expect: guarded
        long sum = pair->first;
        if (wanted[i])
            sum += pair->second;
        out[i] = sum;
    }
}

int main(void)
{
    static byte out[32], zeros[32];
    static struct table table = { 3 };
    static const long read_only = 9;
    int key = 5, *nowhere = (int *)edge_of_memory();

    zero_times(NULL, NULL, 0);
    zero_times(&key, out, 32);
    leaves_first(nowhere, zeros, 32);
    leaves_first(&key, out, 32);
    note(only_reads(nowhere, zeros, 32));
    note(only_reads(&key, out, 32));
    behind_flag(&(struct coder){ 0, (struct table *)nowhere }, out, 32);
    behind_flag(&(struct coder){ 1, &table }, out, 32);

    struct { struct coder coder; void *more[8]; } broken = { { 1, (struct table *)nowhere } };
    pointer_mended_first(&broken.coder, (void **)&broken.coder.table, &table, out, 8);

    if (!setjmp(back))
        after_call_that_may_not_return(NULL, out, 32);
    after_call_that_may_not_return(&key, out, 32);

    struct pair *cut = (struct pair *)(start_of_memory() - sizeof(long));
    cut->second = 7;
    beside_witness(cut, zeros, out, 32);
    ahead_of_cell((struct pair *)(edge_of_memory() - sizeof(long)), zeros, out, 32);
    beside_witness(&(struct pair){ 2, 3 }, out, out, 16);

    long matches = 0;
    count_matches(hide((long *)&read_only), out, 32);
    out[7] = 200;
    count_matches(&matches, out, 32);
    note(matches);
    note_bytes(out, 32);

    byte readings[] = { 1, 2, 3, 4, 99, 100, 101, 102, 103 };
    int is_mapped = 1;
    unmapped_on_rare_path((int *)(edge_of_memory() - (1 << 16)), &is_mapped, readings, sizeof readings);
    note(is_mapped);
    show("all");
}
