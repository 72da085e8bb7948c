// Whole-image operations: copying, compositing on white, and alpha bleeding.
#include "core/model/image.h"

static unsigned byte_at(const Image *image, size_t index) {
    enum { STEP = UINT16_MAX / UINT8_MAX };
    unsigned value = image_value(image, index);
    return image->is_16bit ? (value + STEP / 2) / STEP : value;
}

void image_flatten(const Image *image, Image *flat) {
    flat->is_16bit = false;
    image_reshape(flat, image->width, image->height, 3);
    size_t count = (size_t)image->width * (size_t)image->height;
    for (size_t i = 0, at = 0; i < count; i++, at += (size_t)image->channels) {
        unsigned alpha = image->channels == 4 ? byte_at(image, at + 3) : 255;
        for (size_t channel = 0; channel < 3; channel++)
            flat->pixels.items[3 * i + channel] =
                (uint8_t)((byte_at(image, at + channel) * alpha + 255 * (255 - alpha) + 127) / 255);
    }
}

void image_copy(Image *to, const Image *from) {
    to->is_16bit = from->is_16bit;
    image_reshape(to, from->width, from->height, from->channels);
    memcpy(to->pixels.items, from->pixels.items, from->pixels.count);
}

void image_composite_on_white(Image *image) {
    if (image->channels == 3)
        return;
    uint64_t max_value = image->is_16bit ? UINT16_MAX : UINT8_MAX;
    size_t count = (size_t)image->width * (size_t)image->height;
    for (size_t i = 0; i < count; i++) {
        uint64_t alpha = image_value(image, 4 * i + 3);
        for (size_t k = 0; k < 3; k++) {
            uint64_t complement = max_value - image_value(image, 4 * i + k);
            complement = alpha == max_value ? complement
                         : alpha            ? (complement * alpha + max_value / 2) / max_value
                                            : 0;
            image_set_value(image, 3 * i + k, (unsigned)(max_value - complement));
        }
    }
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

void image_bleed_alpha(Image *image) {
    size_t pixel = 0;
    for (int y = 0; image->channels == 4 && y < image->height; y++) {
        for (int x = 0; x < image->width; x++, pixel++) {
            size_t source =
                image_value(image, 4 * pixel + 3) ? pixel : most_opaque_neighbour(image, x, y);
            for (size_t k = 0; source != pixel && k < 3; k++)
                image_set_value(image, 4 * pixel + k, image_value(image, 4 * source + k));
        }
    }
}
