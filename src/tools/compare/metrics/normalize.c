// In-place conversions of bit depth and alpha.
#include "tools/compare/metrics/normalize.h"

enum { DEEP_SCALE = UINT16_MAX / UINT8_MAX };

static size_t pixel_count(const Image *image) {
    return (size_t)image->width * (size_t)image->height;
}

static unsigned max_value(const Image *image) { return image->is_16bit ? UINT16_MAX : UINT8_MAX; }

static void round_to_bytes(Image *image) {
    for (size_t i = 0; i < pixel_count(image) * (size_t)image->channels; i++)
        image->pixels.items[i] = (uint8_t)((image_value(image, i) + DEEP_SCALE / 2) / DEEP_SCALE);
    image->is_16bit = false;
    image_reshape(image, image->width, image->height, image->channels);
}

static void mask_rect(Image *image, PixelRect rect) {
    size_t channels = (size_t)image->channels;
    unsigned grey = max_value(image) / UINT8_MAX * 128;
    rect = pixel_rect_intersect(rect, (PixelRect){0, 0, image->width, image->height});
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        size_t start = ((size_t)y * (size_t)image->width + (size_t)rect.x) * channels;
        for (size_t pixel = 0; pixel < (size_t)rect.width; pixel++)
            for (size_t channel = 0; channel < channels; channel++)
                image_set_value(image, start + pixel * channels + channel,
                                channel == 3 ? max_value(image) : grey);
    }
}

// Returns whether any pixel is less than opaque.
static bool clear_transparent(Image *image) {
    bool has_transparency = false;
    for (size_t i = 0; image->channels == 4 && i < pixel_count(image); i++) {
        unsigned alpha = image_value(image, 4 * i + 3);
        has_transparency |= alpha != max_value(image);
        for (size_t channel = 0; !alpha && channel < 3; channel++)
            image_set_value(image, 4 * i + channel, 0);
    }
    return has_transparency;
}

static void drop_alpha(Image *image) {
    for (size_t i = 0; i < pixel_count(image); i++)
        for (size_t channel = 0; channel < 3; channel++)
            image_set_value(image, 3 * i + channel, image_value(image, 4 * i + channel));
    image_reshape(image, image->width, image->height, 3);
}

// Backwards, so that no value is overwritten before it has moved.
static void add_alpha(Image *image) {
    image_reshape(image, image->width, image->height, 4);
    for (size_t i = pixel_count(image); i-- > 0;) {
        image_set_value(image, 4 * i + 3, max_value(image));
        for (size_t channel = 3; channel-- > 0;)
            image_set_value(image, 4 * i + channel, image_value(image, 3 * i + channel));
    }
}

void normalize_images(Image images[2], const PixelRects *ignored) {
    if (images[0].is_16bit != images[1].is_16bit)
        round_to_bytes(&images[images[1].is_16bit]);
    bool needs_alpha = false;
    for (Image *image = images; image < images + 2; image++) {
        for (size_t i = 0; i < ignored->count; i++)
            mask_rect(image, ignored->items[i]);
        needs_alpha |= clear_transparent(image);
    }
    for (Image *image = images; image < images + 2; image++) {
        if (needs_alpha && image->channels == 3)
            add_alpha(image);
        else if (!needs_alpha && image->channels == 4)
            drop_alpha(image);
    }
}

void normalize_read_row(const Image *image, int y, int first, int count, float *const channels[4]) {
    y = pixel_clamp(y, 0, image->height - 1);
    int last = image->width - 1;
    float *red = channels[0], *green = channels[1], *blue = channels[2];
    if (image->channels == 3 && !image->is_16bit) {
        const uint8_t *row = image_row(image, y);
        bool is_inside = first >= 0 && first + count <= image->width;
        for (int i = 0; i < count; i++) {
            const uint8_t *pixel =
                row + 3 * (is_inside ? first + i : pixel_clamp(first + i, 0, last));
            red[i] = pixel[0];
            green[i] = pixel[1];
            blue[i] = pixel[2];
        }
        return;
    }
    float full = (float)max_value(image), step = image->is_16bit ? DEEP_SCALE : 1;
    for (int i = 0; i < count; i++) {
        size_t at = ((size_t)y * (size_t)image->width + (size_t)pixel_clamp(first + i, 0, last)) *
                    (size_t)image->channels;
        float alpha = 1;
        if (image->channels == 4) {
            alpha = (float)image_value(image, at + 3) / full;
            channels[3][i] = (float)image_value(image, at + 3) / step;
        }
        for (size_t channel = 0; channel < 3; channel++)
            channels[channel][i] = (float)image_value(image, at + channel) / step * alpha;
    }
}
