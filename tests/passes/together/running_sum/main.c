// On AArch64 LLVM's vector loop does not fuse a running sum's multiply-adds. Inlay must keep that loop and its result.
//@ flags: --target=aarch64-linux-gnu -fuse-ld=lld -static
//@ runner: qemu-aarch64
#include "../../test.h"

APART float dot(const float *a, const float *b, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

int main(void)
{
    float a[256], b[256], unfused = 0;
    for (int i = 0; i < hide(256); i++) {
        a[i] = i / 7.0f, b[i] = (i % 2 ? 1.0f : -1.0f) / (i + 3);
        unfused += hide(a[i] * b[i]);
    }
    puts(dot(a, b, 256) == unfused ? "same" : "different");
}
