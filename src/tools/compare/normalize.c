#include "tools/compare/normalize.h"

enum { DEEP_STEP = UINT16_MAX / UINT8_MAX };

static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

Area area_within(Area area, Area bounds) {
    int right = bounds.x + bounds.width, bottom = bounds.y + bounds.height;
    int x = clamp(area.x, bounds.x, right), y = clamp(area.y, bounds.y, bottom);
    Area part = {x, y, clamp(area.x + area.width, x, right) - x,
                 clamp(area.y + area.height, y, bottom) - y};
    return part.width && part.height ? part : (Area){0};
}

static size_t pixel_count(const Image *picture) {
    return (size_t)picture->width * (size_t)picture->height;
}

static unsigned full_value(const Image *picture) { return picture->deep ? UINT16_MAX : UINT8_MAX; }

static void round_to_bytes(Image *picture) {
    for (size_t i = 0; i < pixel_count(picture) * (size_t)picture->channels; i++)
        picture->pixels.items[i] = (uint8_t)((image_value(picture, i) + DEEP_STEP / 2) / DEEP_STEP);
    picture->deep = false;
    image_reshape(picture, picture->width, picture->height, picture->channels);
}

static void cover(Image *picture, Area area) {
    size_t channels = (size_t)picture->channels;
    unsigned grey = full_value(picture) / UINT8_MAX * 128;
    area = area_within(area, (Area){0, 0, picture->width, picture->height});
    for (int y = area.y; y < area.y + area.height; y++) {
        size_t start = ((size_t)y * (size_t)picture->width + (size_t)area.x) * channels;
        for (size_t pixel = 0; pixel < (size_t)area.width; pixel++)
            for (size_t channel = 0; channel < channels; channel++)
                image_set_value(picture, start + pixel * channels + channel,
                                channel == 3 ? full_value(picture) : grey);
    }
}

// Returns whether any pixel is less than opaque.
static bool blacken_unseen(Image *picture) {
    bool is_see_through = false;
    for (size_t i = 0; picture->channels == 4 && i < pixel_count(picture); i++) {
        unsigned alpha = image_value(picture, 4 * i + 3);
        is_see_through |= alpha != full_value(picture);
        for (size_t channel = 0; !alpha && channel < 3; channel++)
            image_set_value(picture, 4 * i + channel, 0);
    }
    return is_see_through;
}

static void drop_alpha(Image *picture) {
    for (size_t i = 0; i < pixel_count(picture); i++)
        for (size_t channel = 0; channel < 3; channel++)
            image_set_value(picture, 3 * i + channel, image_value(picture, 4 * i + channel));
    image_reshape(picture, picture->width, picture->height, 3);
}

// From the end, so that no value is overwritten before it has moved.
static void add_alpha(Image *picture) {
    image_reshape(picture, picture->width, picture->height, 4);
    for (size_t i = pixel_count(picture); i-- > 0;) {
        image_set_value(picture, 4 * i + 3, full_value(picture));
        for (size_t channel = 3; channel-- > 0;)
            image_set_value(picture, 4 * i + channel, image_value(picture, 3 * i + channel));
    }
}

void align_pictures(Image pictures[2], const Areas *ignored) {
    if (pictures[0].deep != pictures[1].deep)
        round_to_bytes(&pictures[pictures[1].deep]);
    bool needs_alpha = false;
    for (Image *picture = pictures; picture < pictures + 2; picture++) {
        for (size_t i = 0; i < ignored->count; i++)
            cover(picture, ignored->items[i]);
        needs_alpha |= blacken_unseen(picture);
    }
    for (Image *picture = pictures; picture < pictures + 2; picture++) {
        if (needs_alpha && picture->channels == 3)
            add_alpha(picture);
        else if (!needs_alpha && picture->channels == 4)
            drop_alpha(picture);
    }
}

void align_read_row(const Image *picture, int y, int first, int count, float *const channels[4]) {
    y = clamp(y, 0, picture->height - 1);
    int last = picture->width - 1;
    float *red = channels[0], *green = channels[1], *blue = channels[2];
    if (picture->channels == 3 && !picture->deep) {
        const uint8_t *row = image_row(picture, y);
        bool is_inside = first >= 0 && first + count <= picture->width;
        for (int i = 0; i < count; i++) {
            const uint8_t *pixel = row + 3 * (is_inside ? first + i : clamp(first + i, 0, last));
            red[i] = pixel[0];
            green[i] = pixel[1];
            blue[i] = pixel[2];
        }
        return;
    }
    float full = (float)full_value(picture), step = picture->deep ? DEEP_STEP : 1;
    for (int i = 0; i < count; i++) {
        size_t at = ((size_t)y * (size_t)picture->width + (size_t)clamp(first + i, 0, last)) *
                    (size_t)picture->channels;
        float alpha = 1;
        if (picture->channels == 4) {
            alpha = (float)image_value(picture, at + 3) / full;
            channels[3][i] = (float)image_value(picture, at + 3) / step;
        }
        for (size_t channel = 0; channel < 3; channel++)
            channels[channel][i] = (float)image_value(picture, at + channel) / step * alpha;
    }
}
