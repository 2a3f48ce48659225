// A loop asks whether a static variable has been made only until it has been.
#include "../test.h"
#include <atomic>

static int attempts;

APART static int make()
{
    note(++attempts);
    if (attempts % 3)
        throw attempts;
    return attempts;
}

[[gnu::always_inline]] inline int first() { static int value = make(); return value; } //@ expect: reused
[[gnu::always_inline]] inline int second() { static int value = make(); return value; } //@ expect: reused

APART void use(int count)
{
    for (int i = 0; i < count; i++)
        try {
            if (i > 1)
                note(first());
            if (i % 2)
                note(first() + second());
        } catch (int attempt) {
            note(attempt);
        }
}

std::atomic<bool> is_set;

APART void toggle() { is_set = !is_set; }

APART void watch(int count)
{
    for (int i = 0; i < count; i++, toggle())
        note(is_set.load(std::memory_order_acquire)); //@ never: reused
}

int main()
{
    use(hide(1));
    use(hide(20));
    use(hide(4));
    watch(hide(5));
    show("all");
}
