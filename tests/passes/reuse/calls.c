// A call or an inner loop runs again whenever what it reads may have changed, and `errno` stays as it would be.
#include "../test.h"
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>

APART void shout(char *text, char *out)
{
    for (size_t i = 0; i < strlen(text) && i < 12; i++) //@ expect: reused
        out[i] = text[i] == ' ' ? 0 : text[i] & ~32;
}

// The store takes the place of the terminator.
APART void extend(char *text, char *out, int most)
{
    for (int i = 0; i < most; i++)
        out[i] = 'a' + strlen(text); //@ expect: reused
}

APART void moving_argument(char *text, char *out, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = strlen(text + i); //@ never: reused
}

struct node { struct node *next; long value; };

APART long length(const struct node *list)
{
    long sum = 0;
    for (; list; list = list->next)
        sum += list->value;
    return sum;
}

APART long rare_writer(struct node *list, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
        sum += length(list) * i; //@ expect: reused
        if (RARELY(i % 8 == 5))
            list->next->value += i;
    }
    return sum;
}

APART long only_when_asked(const struct node *list, const char *asks, char *out, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        if (asks[i])
            sum += length(list); //@ expect: reused
    return sum;
}

// A call that would never return must not run before the loop has left by another way.
APART long after_exit(const struct node *list, const char *text)
{
    long sum = 0;
    for (; *text != '.'; text++) {
        if (*text == '!')
            return -1;
        sum += length(list); //@ expect: reused
    }
    return sum;
}

static long visits;

APART long counted_length(const struct node *list)
{
    visits++;
    return length(list);
}

APART long callee_writes(const struct node *list, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += counted_length(list); //@ never: reused
    return sum;
}

APART void inner_walk(const struct node *list, long *out, int count)
{
    for (int i = 0; i < count; i++) {
        long sum = 0;
        for (const struct node *at = list; at; at = at->next) //@ expect: reused
            sum = sum * 3 + at->value;
        out[i] = sum + i;
    }
}

APART void inner_walk_with_counter(const struct node *list, long *out, int count)
{
    for (int i = 0; i < count; i++) {
        long sum = 0;
        for (const struct node *at = list; at; at = at->next) //@ never: reused
            sum = sum * i + at->value;
        out[i] = sum;
    }
}

// Ahead of the loop, the division must not trap where the loop would not have divided.
APART long divided_when_asked(const char *asks, int a, int b)
{
    long sum = 0;
    for (; *asks; asks++)
        if (*asks == 'y')
            sum = sum * 3 + a / b; //@ expect: reused
    return sum;
}

APART long changing_divisor(const char *asks, int a, int b)
{
    long sum = 0;
    for (; *asks; asks++)
        if (*asks == 'y')
            sum = sum * 3 + a / b++; //@ never: reused
    return sum;
}

APART double with_log(double x, const double *in, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += in[i] * log(x); //@ expect: reused
    return sum;
}

APART int failures_of_log(double x, double *out, int count)
{
    int failures = 0;
    for (int i = 0; i < count; i++) {
        out[i] = log(x); //@ expect: reused
        failures += errno == EDOM;
        if (i % 2)
            errno = 0;
    }
    return failures;
}

int main(void)
{
    char text[48];
    for (int at = 0; at < hide(24); at++) {
        char *volatile out = text + at;
        memcpy(memset(text, 0, sizeof text) + 8, "one two", 7);
        shout(text + 8, out);
        note_bytes(text, sizeof text);
        memcpy(memset(text, 0, sizeof text) + 8, "one two", 7);
        extend(text + 8, out, 12);
        moving_argument(text + 8, out, 4);
        note_bytes(text, sizeof text);
    }
    show("strlen");

    struct node nodes[3] = { { nodes + 1, 4 }, { nodes + 2, 5 }, { NULL, 6 } };
    long out[6];
    note(rare_writer(nodes, 30));
    note(only_when_asked((struct node *)edge_of_memory(), "\0\0\0", text, 3));
    note(only_when_asked(nodes, "\0\1\1", text, 3));
    struct node ring = { &ring, 0 };
    note(after_exit(&ring, "!."));
    note(after_exit(nodes, "abc."));
    note(callee_writes(nodes, 5));
    note(visits);
    inner_walk(nodes, out, 6);
    note_bytes(out, sizeof out);
    inner_walk_with_counter(nodes, out, 6);
    note_bytes(out, sizeof out);
    struct { struct node node; long after[3]; } overlapping = { { NULL, 7 } };
    inner_walk(&overlapping.node, &overlapping.node.value, 4);
    note_bytes(&overlapping, sizeof overlapping);
    show("lists");

    note(divided_when_asked("nn", 7, 0) + divided_when_asked("nn", INT_MIN, -1));
    note(divided_when_asked("yny", INT_MIN, 2) + divided_when_asked("yny", 7, -1));
    note(changing_divisor("yyny", 70, 1));
    show("divisions");

    double values[6] = { 1, 2, 3 };
    for (int count = 0; count < hide(4); count += 3) {
        errno = 0;
        note(isnan(with_log(hide(-1.0), values, count)));
        note(errno);
    }
    printf("%a\n", with_log(hide(3.0), values, 3));
    errno = ENOENT;
    note(failures_of_log(hide(2.0), values, 1));
    note(errno);
    note(failures_of_log(hide(-1.0), values, 6));
    show("errno");
}
