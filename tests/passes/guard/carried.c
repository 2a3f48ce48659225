// LLVM loads a bound at the end of an iteration, and hands it to the next. The first iteration's may be another.
#include "../test.h"

typedef unsigned char byte;
struct image { int width; byte *pixels; };

APART void row(struct image *image, int y)
{
    for (int x = 0; x < image->width; x++) //@ expect: guarded
        image->pixels[y * image->width + x] += 1;
}

APART void starts_otherwise(struct image *image, int width)
{
    int x = 0;
    do { //@ expect: guarded
        image->pixels[width + x] += 2;
        width = image->width;
    } while (++x < width);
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
    struct { byte before[8]; struct image image; byte after[200]; } own = { { 0 }, { 9, own.before } };
    row(&own.image, hide(0));
    note(own.image.width);
    note_bytes(own.before, 8);
    show("all");
}
