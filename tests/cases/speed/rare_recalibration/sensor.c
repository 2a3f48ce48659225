#include "sensor.h"
#include <stdio.h>

void recalibrate(struct sensor *s, int reading)
{
    s->recalibrations++;
    s->gain = 1 + s->recalibrations % 4;
    s->drift = reading % 16;
    if (s->verbose)
        fprintf(stderr, "sensor: saturated at %d, gain is now %g\n", reading, s->gain);
}
