#include "tests/support/samples.h"

#include "io/image/png_file.h"
#include "tests/support/check.h"

Image sample_flat(int width, int height, int level) {
    Image image = {0};
    image_reshape(&image, width, height, 3);
    memset(image.pixels.items, level, image.pixels.count);
    return image;
}

Image sample_ramps(void) {
    Image image = sample_flat(64, 48, 0);
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            memcpy(image_row(&image, y) + 3 * x,
                   (uint8_t[]){4 * x, 5 * y, 255 * ((x / 8 + y / 8) % 2)}, 3);
    return image;
}

Image sample_noise(int width, int height, int channels, Random *random) {
    Image image = {0};
    image_reshape(&image, width, height, channels);
    for (size_t i = 0; i < image.pixels.count; i++)
        image.pixels.items[i] = (uint8_t)random_uniform(random, 0, 256);
    return image;
}

Image sample_copy(const Image *image) {
    Image copy = *image;
    copy.pixels = (Bytes){0};
    bytes_append(&copy.pixels, image->pixels.items, image->pixels.count);
    return copy;
}

void sample_brighten(Image *image, PixelRect area, int levels) {
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            uint8_t *pixel = image_row(image, y) + image->channels * x;
            for (int channel = 0; channel < 3; channel++)
                pixel[channel] = (uint8_t)scalar_clamp(pixel[channel] + levels, 0, 255);
        }
    }
}

void sample_save(const char *path, Image image) {
    PngWriter writer = {0};
    Error error;
    assert_ok(png_file_write(&writer, path, &image, (PngMetadata){0}, &error));
    png_writer_free(&writer);
    free(image.pixels.items);
}
