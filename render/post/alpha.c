// Compositing on white, and alpha bleeding.
#include "render/post/alpha.h"

// Inlined for each depth, so that it divides by a constant.
static inline __attribute__((always_inline)) void composite_on_white(Image image, bool is_16bit) {
    image.is_16bit = is_16bit;
    unsigned max_value = is_16bit ? UINT16_MAX : UINT8_MAX;
    size_t count = (size_t)image.width * (size_t)image.height;
    for (size_t i = 0; i < count; i++) {
        unsigned alpha = image_value(&image, 4 * i + 3);
        UNROLLED for (size_t k = 0; k < 3; k++) {
            unsigned complement = max_value - image_value(&image, 4 * i + k);
            if (alpha < max_value)
                complement = alpha ? (complement * alpha + max_value / 2) / max_value : 0;
            image_set_value(&image, 3 * i + k, max_value - complement);
        }
    }
}

void image_composite_on_white(Image *image) {
    if (image->channels == 3)
        return;
    if (image->is_16bit)
        composite_on_white(*image, true);
    else
        composite_on_white(*image, false);
    image_reshape(image, image->width, image->height, 3);
}

// The most opaque of the neighbours, or the pixel itself if all are transparent.
static size_t most_opaque_neighbour(const Image *image, int x, int y) {
    size_t width = (size_t)image->width, best = (size_t)y * width + (size_t)x;
    for (int row = y - (y > 0); row <= y + (y + 1 < image->height); row++) {
        for (int column = x - (x > 0); column <= x + (x + 1 < image->width); column++) {
            size_t other = (size_t)row * width + (size_t)column;
            if (image_value(image, 4 * other + 3) > image_value(image, 4 * best + 3))
                best = other;
        }
    }
    return best;
}

// Whether any of three rows is not transparent in that column. They are given by their first
// alphas.
static inline bool column_has_alpha(const Image *image, const size_t rows[3], int x) {
    size_t offset = 4 * (size_t)x;
    return x < image->width &&
           (image_value(image, rows[0] + offset) | image_value(image, rows[1] + offset) |
            image_value(image, rows[2] + offset));
}

static void bleed_row(Image image, int y) {
    size_t pitch = 4 * (size_t)image.width, alphas = (size_t)y * pitch + 3;
    const size_t rows[] = {y ? alphas - pitch : alphas, alphas,
                           y + 1 < image.height ? alphas + pitch : alphas};
    unsigned columns = column_has_alpha(&image, rows, 0); // a bit for each of the last three
    for (int x = 0; x < image.width; x++) {
        columns = (columns << 1 | column_has_alpha(&image, rows, x + 1)) & 7;
        size_t first = (size_t)y * pitch + 4 * (size_t)x;
        if (!columns || image_value(&image, first + 3))
            continue;
        size_t source = most_opaque_neighbour(&image, x, y);
        for (size_t k = 0; k < 3; k++)
            image_set_value(&image, first + k, image_value(&image, 4 * source + k));
    }
}

void image_bleed_alpha(Image *image) {
    for (int y = 0; image->channels == 4 && y < image->height; y++)
        bleed_row(*image, y);
}
