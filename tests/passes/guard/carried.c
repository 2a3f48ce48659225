// LLVM loads a bound at the end of an iteration, and hands it to the next. The first iteration's may be another.
#include "../test.h"

typedef unsigned char byte;
struct image { int width; byte *pixels; };

APART void row(struct image *image, int y)
{
    for (int x = 0; x < image->width; x++) //@ expect: guarded
        image->pixels[y * image->width + x] ^= 1;
}

APART void starts_otherwise(struct image *image, int width)
{
    int x = 0;
    do { //@ expect: guarded
        image->pixels[width + x] += 2;
        width = image->width;
    } while (++x < width);
}

// In the first iteration the pointer is based on `first`, and the field only has the same value.
APART int based_on_first(struct image *image, byte *restrict first, byte *out, int count)
{
    byte *pixels = first;
    int i = 0;
    do {
        first[i] = 1;
        pixels[i] = 7;
        out[i] = first[i];
        pixels = image->pixels;
    } while (++i < count);
    return *out;
}

int main(void)
{
    static byte pixels[1000];
    struct image image = { 40, pixels };
    row(&image, hide(2));
    starts_otherwise(&image, hide(40));
    starts_otherwise(&image, hide(300));
    note_bytes(pixels, sizeof pixels);

    // The row reaches the width itself.
    struct { byte before[8]; struct image image; } own = { { 0 }, { 9, own.before } };
    row(&own.image, hide(0));
    note(own.image.width);
    note_bytes(own.before, 8);

    struct image same = { 1, pixels };
    note(based_on_first(&same, hide(pixels), pixels + 10, hide(1)));
    show("all");
}
