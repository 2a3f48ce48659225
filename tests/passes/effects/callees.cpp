// A load leaves a loop only if nothing that the loop's calls can reach writes it.
#include "../test.h"
#include <errno.h>
#include <stdlib.h>

struct Meter { long limit, calls; };
long scale = 3, calls;
double weight = 0.5;

APART void count_call(Meter *meter) { meter->calls++; }
APART void change_limit(Meter *meter) { meter->limit++; }

APART long other_field(Meter *meter, int count) //@ expect: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        count_call(meter), sum += meter->limit * i;
    return sum;
}

APART long same_field(Meter *meter, int count) //@ never: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        change_limit(meter), sum += meter->limit * i;
    return sum;
}

// The callee's field is the caller's other one, because its argument is moved.
APART void add_to(long *counter) { ++*counter; }

APART long moved_argument(Meter *meter, int count) //@ never: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        add_to(&meter->calls), sum += meter->calls * i;
    return sum;
}

struct Tree { Tree *left, *right; int *visits; double *load; };

APART void visit(Tree *tree)
{
    if (tree)
        visit(tree->left), ++*tree->visits, visit(tree->right);
}

APART void lighten(Tree *tree);

APART void visit_and_lighten(Tree *tree)
{
    if (tree)
        lighten(tree->left), ++*tree->visits;
}

APART void lighten(Tree *tree)
{
    if (tree)
        visit_and_lighten(tree->right), *tree->load /= 2;
}

APART double other_type(Tree *tree, const double *load, int count) //@ expect: hoisted
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += *load, visit(tree);
    return sum;
}

APART double same_type_in_recursion(Tree *tree, const double *load, int count) //@ never: hoisted
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += *load, visit_and_lighten(tree);
    return sum;
}

APART void once() { calls++; }
APART void twice() { calls += 2; }
APART void rescale() { scale++; }
static void (*const counters[])() = { once, twice, twice };
static void (*const mixed[])() = { once, twice, rescale };

APART void run_counter(unsigned which) { counters[which % 3](); }
APART void run_mixed(unsigned which) { mixed[which % 3](); }

APART long through_harmless_table(int count) //@ expect: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        run_counter(i), sum += scale * i;
    return sum;
}

APART long through_mixed_table(int count) //@ never: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        run_mixed(i), sum += scale * i;
    return sum;
}

APART long with_table_in_loop(int count) //@ expect: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += scale * i, counters[i % 3]();
    return sum;
}

APART long with_mixed_table_in_loop(int count) //@ never: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += scale * i, mixed[i % 3]();
    return sum;
}

APART void rescale_if_failing(int i)
{
    if (i % 4 == 3)
        scale++, throw i;
    calls++;
}

APART long failure_ends_loop(int count) //@ expect: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += scale * i, rescale_if_failing(i);
    return sum;
}

APART void survive(int i)
{
    try {
        rescale_if_failing(i);
    } catch (...) {
    }
}

APART long failure_is_caught(int count) //@ never: hoisted
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += scale * i, survive(i);
    return sum;
}

// The handler in `main` must find every store that was made before the throw.
APART void stores_before_failure(Meter *meter, int count)
{
    for (int i = 0; i < count; i++)
        weight += 1, rescale_if_failing(i);
}

APART long parse(const char *text) { return strtol(text, nullptr, 10); }

APART long reads_errno(const char *const *texts, int count)
{
    long sum = errno = 0;
    for (int i = 0; i < count; i++)
        sum += parse(texts[i]) % 10, sum += errno;
    return sum;
}

int main()
{
    Meter meter{ 1, 0 };
    printf("%ld\n", other_field(&meter, 9));
    printf("%ld\n", same_field(&meter, 9));
    printf("%ld\n", moved_argument(&meter, 9));

    int visits = 0;
    Tree leaf{ nullptr, nullptr, &visits, &weight }, root{ &leaf, &leaf, &visits, &weight };
    printf("%a\n", other_type(&root, &weight, 9));
    printf("%a\n", same_type_in_recursion(&root, &weight, 9));

    printf("%ld\n", through_harmless_table(9));
    printf("%ld\n", through_mixed_table(9));
    printf("%ld\n", with_table_in_loop(9));
    printf("%ld\n", with_mixed_table_in_loop(9));
    printf("%ld\n", failure_ends_loop(3));
    printf("%ld\n", failure_is_caught(9));
    try {
        stores_before_failure(&meter, 9);
    } catch (int) {
        printf("%a\n", weight);
    }
    const char *texts[] = { "1", "99999999999999999999999", "3" };
    printf("%ld %d %ld\n", reads_errno(texts, 3), visits, calls);
}
