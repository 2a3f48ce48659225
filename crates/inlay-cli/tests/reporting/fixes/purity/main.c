#include "math.h"
#include <stdio.h>

extern /*+const*/int twice(int);

int main(int count, char **words) {
    struct table table = {1, &count};
    if (count > 5) fail("too many");
    if (!words[0][0]) fail("no name");
    int proved = square(count) + cube(count) + twice(count) + total(&table) + (length(words[0]) > 0) + half(count);
    int not_proved = collatz(count + 6) + spin(count) + factorial(count) + counted(1) + logged(1) + ticks() + replaceable(1);
    int advised = checked(1) + traced(1) + verbose_if_defined(1) + through_helper(1) + by_constant(1) + ported(1);
    printf("%s %d %d %d\n", digit_name(count), proved, not_proved, advised);
}
