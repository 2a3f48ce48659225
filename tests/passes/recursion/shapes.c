// Recursion becomes a loop only where wrapping arithmetic allows the new order, and one frame can serve for all.
#include "../test.h"
#include <limits.h>

KEPT unsigned polynomial(const unsigned *terms, int count, unsigned x)
{
    return count ? terms[0] + x * polynomial(terms + 1, count - 1, x) : 7; //@ expect: looped
}

KEPT unsigned alternating(unsigned n)
{
    return n ? n * n - (alternating(n - 1) << 1) : 1; //@ expect: looped
}

// No step of the recursion overflows, but the product of the factors does.
KEPT int large_factors(int n, int factor)
{
    return n ? n / 5 + factor * large_factors(n - 1, factor) : 0; //@ expect: looped
}

KEPT unsigned squared(unsigned n)
{
    if (!n)
        return 3;
    unsigned rest = squared(n - 1); //@ never: looped
    return n + rest * rest;
}

KEPT double in_floats(int n, double x)
{
    return n ? 0.1 * n + x * in_floats(n - 1, x) : 1; //@ never: looped
}

static unsigned visits;

KEPT unsigned reads_what_callee_writes(unsigned n)
{
    visits += n;
    if (!n)
        return 0;
    unsigned rest = reads_what_callee_writes(n - 1); //@ never: looped
    return rest * 3 + visits;
}

KEPT unsigned prints_afterwards(unsigned n)
{
    if (!n)
        return 0;
    unsigned rest = prints_afterwards(n - 1); //@ never: looped
    note(n);
    return rest * 3 + n;
}

// Each level needs a variable of its own.
struct scope { const struct scope *outer; unsigned value; };

KEPT unsigned chained(const struct scope *outer, unsigned n) //@ never: deepened
{
    struct scope scope = { outer, n };
    if (n)
        return chained(&scope, n - 1) * 3 + n; //@ never: looped
    for (; outer; outer = outer->outer)
        scope.value = scope.value * 5 + outer->value;
    return scope.value;
}

struct tree { struct tree *left, *right; unsigned value; };

KEPT void in_order(struct tree *tree) //@ expect: deepened
{
    if (!tree)
        return;
    in_order(tree->left);
    note(tree->value++);
    in_order(tree->right);
    tree->value *= 3;
}

APART void in_order_apart(struct tree *tree) //@ never: deepened
{
    if (!tree)
        return;
    in_order_apart(tree->left);
    note(tree->value++);
    in_order_apart(tree->right);
    tree->value *= 3;
}

int main(void)
{
    unsigned terms[] = { 1, UINT_MAX, 3, 4, 5, 6, 7, 8, 9 };
    struct tree nodes[15];
    for (int i = 0; i < hide(15); i++)
        nodes[i] = (struct tree){ i < 7 ? nodes + 2 * i + 1 : NULL, i < 5 ? nodes + 2 * i + 2 : NULL, i };
    for (int n = 0; n < hide(9); n++) {
        note(polynomial(terms, n, hide(1000003)));
        note(alternating(n * 9));
        note(large_factors(n % 7, hide(1 << 20)));
        note(squared(n));
        note(reads_what_callee_writes(n));
        note(prints_afterwards(n));
        note(chained(NULL, n));
        in_order(nodes + n);
        in_order_apart(nodes + n);
        show("integers");
        printf("%a\n", in_floats(n, hide(0.3)));
    }
}
