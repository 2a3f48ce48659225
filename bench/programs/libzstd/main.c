/* Compresses a file at a fast, the default and a strong level, and expands each result more often than it is made. */
#include "../support.h"
#include <zstd.h>

int main(int argc, char **argv)
{
    static const int levels[] = {1, 3, 3, 9};
    Input input = read_input(argc, argv);
    size_t room = ZSTD_compressBound(input.size);
    char *packed = malloc(room), *unpacked = malloc(input.size);
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    ZSTD_DCtx *expander = ZSTD_createDCtx();
    for (int job = 0; job < 4 * input.rounds; job++) {
        size_t size = ZSTD_compressCCtx(compressor, packed, room, input.bytes, input.size, levels[job % 4]);
        CHECK(!ZSTD_isError(size));
        for (int reader = 0; reader < 3; reader++)
            CHECK(ZSTD_decompressDCtx(expander, unpacked, input.size, packed, size) == input.size);
        CHECK(memcmp(unpacked, input.bytes, input.size) == 0);
        add_bytes(packed, size);
    }
    return print_checksum();
}
