// The same results on a processor without AVX2, on those with only a part of what the clones use, and on a new one.
//@ runner: qemu-x86_64 -cpu Opteron_G1
//@ runner: qemu-x86_64 -cpu max,-avx2
//@ runner: qemu-x86_64 -cpu max,-bmi2
//@ runner: qemu-x86_64 -cpu max,-abm
//@ runner: qemu-x86_64 -cpu max,-xsave
//@ runner: qemu-x86_64 -cpu max
#include "../test.h"
#include <stdarg.h>

APART __attribute__((const)) unsigned bits(unsigned long x, unsigned shift) //@ expect: multiversioned
{
    return __builtin_popcountl(x >> shift) * 100 + __builtin_clzl(x | 1);
}

// A fused multiply-add would round these differently.
APART void scale_and_add(float *restrict out, const float *in, float factor, int count) //@ expect: multiversioned
{
    for (int i = 0; i < count; i++)
        out[i] = in[i] * factor + out[i];
}

APART unsigned recursive(unsigned long x) //@ expect: multiversioned
{
    unsigned counts[2] = { __builtin_popcountl(x), x ? recursive(x >> 3) : 0 };
    return counts[0] * 3 + counts[x & 1];
}

// With AVX, these vectors would travel in other registers.
typedef unsigned wide __attribute__((vector_size(32)));
#pragma clang diagnostic ignored "-Wpsabi"

APART wide doubled(wide x) { return x + x; }

APART unsigned passes_vector(unsigned x) //@ never: multiversioned
{
    return __builtin_popcount(doubled((wide){ 1, 2, 3, 4, 5, 6, 7, x })[7]);
}

APART unsigned variadic(int count, ...) //@ never: multiversioned
{
    va_list arguments;
    va_start(arguments, count);
    unsigned sum = 0;
    while (count--)
        sum += __builtin_popcount(va_arg(arguments, unsigned));
    va_end(arguments);
    return sum;
}

APART __attribute__((target("no-avx"))) unsigned refusing(unsigned x) //@ never: multiversioned
{
    return __builtin_popcount(x);
}

APART __attribute__((naked)) unsigned bare(unsigned x) //@ never: multiversioned
{
    __asm__("lea 1(%rdi), %eax; ret");
}

APART unsigned with_barrier(unsigned long x) //@ expect: multiversioned
{
    __asm__ volatile("" : "+r"(x));
    return __builtin_popcountl(x);
}

APART unsigned with_assembly(unsigned long x) //@ never: multiversioned
{
    __asm__ volatile("not %0" : "+r"(x));
    return __builtin_popcountl(x);
}

// This runs before the processor has been asked.
static void early(void) { note(bits(hide(0xf0f0), 2)); }
__attribute__((used, section(".preinit_array"))) static void (*const run_early)(void) = early;

int main(void)
{
    float in[70], out[70];
    for (int i = 0; i < hide(70); i++) {
        in[i] = 0.1f * i, out[i] = -i;
        note(bits(0x9e3779b97f4a7c15 >> i % 64, i % 64));
    }
    scale_and_add(out, in, hide(10.0f), 70);
    note_bytes(out, sizeof out);
    note(recursive(hide(0x9e3779b97f4a7c15)));
    note(passes_vector(hide(0x777)));
    note(variadic(hide(2), 0x77u, 0xfu));
    note(refusing(hide(0x777)));
    note(bare(4));
    note(with_barrier(hide(0x777)) * 100 + with_assembly(hide(0x777)));
    note(hide(bits) == bits);
    show("all");
}
