#ifndef SENSOR_H
#define SENSOR_H
enum { SATURATED = 4095 };

struct sensor {
    double low_raw, high_raw, low_value, high_value, gain, drift;
    int recalibrations, verbose;
};

void recalibrate(struct sensor *s, int reading);
#endif
