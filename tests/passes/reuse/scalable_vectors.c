// How many bytes such a load reads is not known until the program runs.
//@ flags: --target=aarch64-linux-gnu -march=armv8-a+sve -fuse-ld=lld -static
//@ runner: qemu-aarch64
#include "../test.h"
#include <arm_sve.h>

APART void spread(const int *numbers, long count, int *out, long rounds)
{
    for (long round = 0; round < rounds; round++) {
        svint32_t sum = svdup_s32(0);
        for (long i = 0; i < count; i += svcntw())
            sum = svadd_s32_x(svptrue_b32(), sum, svld1_s32(svptrue_b32(), numbers + i));
        out[round] = svaddv_s32(svptrue_b32(), sum) + round;
    }
}

int numbers[256] = { 1, 2, 3 };

int main(void)
{
    spread(numbers, 256, numbers + 100, 20);
    note_bytes(numbers, sizeof numbers);
    show("sums");
}
