// A field that is loaded as a `float` may hold an integer whose bits are those of a signalling NaN.
#include "../test.h"

typedef union { float real; unsigned whole; } Cell;
typedef struct { float x, y, z; Cell cell; long unused[2]; } Result;

Cell cells[20];
volatile int is_real;

__attribute__((noinline)) static Result get(unsigned i) //@ expect: returning
{
    float x = 1, y = 2, z = 3;
    if (i) {
        Result inner = get(i - 1);
        Cell cell = inner.cell;
        x = inner.y + 1, y = inner.z + 1, z = inner.x + 1;
        if (is_real)
            x += cell.real;
        cells[i] = cell;
    }
    return (Result){ x, y, z, { .whole = 0xff800001u + i }, { i, i } };
}

int main(void)
{
    for (int i = 0; i < hide(100); i++)
        note(get(i % 20).x);
    note_bytes(cells, sizeof cells);
    show("cells");
}
