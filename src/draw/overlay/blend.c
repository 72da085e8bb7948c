#include "draw/overlay/blend.h"

// The usual format is mixed in fixed point, in blocks that the compiler vectorises.
enum { WEIGHT_BITS = 16, BLOCK_BYTES = 48 };

static bool is_plain_rgb(const Image *image) { return image->channels == 3 && !image->is_16bit; }

static inline void mix_bytes(uint8_t *restrict bytes, const uint8_t *restrict other, size_t count,
                             int weight) {
    for (size_t i = 0; i < count; i++)
        bytes[i] =
            (uint8_t)(bytes[i] +
                      (((other[i] - bytes[i]) * weight + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS));
}

// `other` moves on by `stride` bytes for each block.
static void mix_blocks(uint8_t *bytes, size_t count, const uint8_t *other, size_t stride,
                       double share) {
    int weight = (int)lround(share * (1 << WEIGHT_BITS));
    for (; count >= BLOCK_BYTES; count -= BLOCK_BYTES, bytes += BLOCK_BYTES, other += stride)
        mix_bytes(bytes, other, BLOCK_BYTES, weight);
    mix_bytes(bytes, other, count, weight);
}

void blend_rows(Image *image, RowSpan rows, FloatRgba color, double share) {
    size_t first = (size_t)rows.top * (size_t)image->width,
           end = (size_t)rows.bottom * (size_t)image->width;
    if (share <= 0)
        return;
    if (is_plain_rgb(image)) {
        uint8_t block[BLOCK_BYTES];
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            block[i] = (uint8_t)lroundf(UINT8_MAX * color.values[i % 3]);
        mix_blocks(image_row(image, rows.top), 3 * (end - first), block, 0, share);
        return;
    }
    for (size_t i = first; i < end; i++)
        pixel_store(image, i, pixel_lerp(pixel_load(image, i), color, (float)share));
}

void blend_images(Image *image, const Image *other, double share) {
    if (is_plain_rgb(image)) {
        mix_blocks(image->pixels.items, image->pixels.count, other->pixels.items, BLOCK_BYTES,
                   share);
        return;
    }
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++)
        pixel_store(image, i, pixel_lerp(pixel_load(image, i), pixel_load(other, i), (float)share));
}
