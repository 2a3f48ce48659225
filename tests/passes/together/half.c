// The processor has no fused multiply-add for `_Float16`, so it rounds twice.
//@ flags: -mfma -mf16c -fexcess-precision=16
//@ runner: qemu-x86_64 -cpu max
#include "../test.h"

APART _Float16 mad(_Float16 a, _Float16 b, _Float16 c) { return a * b + c; }

int main(void)
{
    for (int i = 1; i < hide(2000); i++) {
        _Float16 result = mad(i * 0.37, 1.1, -i * 0.4);
        note_bytes(&result, sizeof result);
    }
    show("half");
}
