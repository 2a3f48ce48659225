// A call of a math function that a rewrite makes direct is rounded as the library rounds it.
#include "../test.h"
#include <math.h>

double (*volatile chosen)(double, double) = pow;

APART void squares(double (*given)(double, double), float (*narrow)(float), int count)
{
    for (int i = 0; i < count; i++) {
        double results[] = { given(i * 0.37 + 0.1, 2), chosen(i * 0.37 + 0.1, -1), narrow(0.74f), narrow(3.69f) };
        note_bytes(results, sizeof results);
    }
}

int main(void)
{
    squares(pow, sinhf, hide(20000)); //@ expect: specialized
    show("squares");
}
