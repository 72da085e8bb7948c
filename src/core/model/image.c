// Whole-image operations: flattening and copying.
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
