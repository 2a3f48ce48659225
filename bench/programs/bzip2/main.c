/* Compresses a file and expands it again, with the default block size and with smaller ones. */
#include "../support.h"
#include <bzlib.h>

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    char *packed = malloc(2 * input.size), *unpacked = malloc(input.size);
    for (int round = 0; round < input.rounds; round++) {
        unsigned packed_size = 2 * input.size, size = input.size;
        int block_size = 9 - round % 2 * 5;
        CHECK(BZ2_bzBuffToBuffCompress(packed, &packed_size, input.bytes, input.size, block_size, 0, 0) == BZ_OK);
        CHECK(BZ2_bzBuffToBuffDecompress(unpacked, &size, packed, packed_size, 0, 0) == BZ_OK);
        CHECK(size == input.size && memcmp(unpacked, input.bytes, size) == 0);
        add_bytes(packed, packed_size);
    }
    return print_checksum();
}
