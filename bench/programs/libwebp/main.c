/* Encodes a picture with and without loss, and decodes each result more often than it is made. */
#include "../support.h"
#include <src/webp/decode.h>
#include <src/webp/encode.h>

static void encode_and_decode(const uint8_t *rgb, int width, int height, int lossless)
{
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter file;
    CHECK(WebPConfigInit(&config) && WebPPictureInit(&picture));
    CHECK(!lossless || WebPConfigLosslessPreset(&config, 2));
    WebPMemoryWriterInit(&file);
    picture.use_argb = lossless;
    picture.width = width;
    picture.height = height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &file;
    CHECK(WebPPictureImportRGB(&picture, rgb, 3 * width) && WebPEncode(&config, &picture));
    WebPPictureFree(&picture);
    for (int reader = 0; reader < 4; reader++) {
        uint8_t *decoded = WebPDecodeRGB(file.mem, file.size, &width, &height);
        CHECK(decoded);
        add_bytes(decoded, 3 * width * height);
        WebPFree(decoded);
    }
    WebPMemoryWriterClear(&file);
}

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    int width, height;
    CHECK(sscanf(input.bytes, "P6 %d %d", &width, &height) == 2);
    const uint8_t *rgb = (const uint8_t *)input.bytes + input.size - 3 * width * height;
    for (int job = 0; job < 3 * input.rounds; job++)
        encode_and_decode(rgb, width, height, job % 3 == 2);
    return print_checksum();
}
