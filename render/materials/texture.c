// Builds mipmaps with a box filter.
#include "render/materials/texture.h"

#include "core/math/vec3.h"

// How much of the pixel lies between `start` and `end`.
static double overlap(int pixel, double start, double end) {
    return scalar_min(end, pixel + 1) - scalar_max(start, pixel);
}

// An odd side is resampled by area, which keeps the mean.
static LinearImage downsample(const LinearImage *from) {
    LinearImage to = {(from->width + 1) / 2, (from->height + 1) / 2, NULL};
    to.pixels = memory_new((size_t)to.width * (size_t)to.height, sizeof *to.pixels);
    double x_scale = (double)from->width / to.width, y_scale = (double)from->height / to.height;
    Float3 *pixel = to.pixels;
    for (int y = 0; y < to.height; y++) {
        for (int x = 0; x < to.width; x++) {
            double left = x * x_scale, top = y * y_scale;
            Vec3 sum = {0};
            for (int row = (int)top; row < top + y_scale && row < from->height; row++) {
                const Float3 *line = from->pixels + (size_t)row * (size_t)from->width;
                for (int column = (int)left; column < left + x_scale && column < from->width;
                     column++)
                    sum = vec3_add_scaled(sum, vec3_from(line[column]),
                                          overlap(column, left, left + x_scale) *
                                              overlap(row, top, top + y_scale));
            }
            *pixel++ = float3_from(vec3_scale(sum, 1 / (x_scale * y_scale)));
        }
    }
    return to;
}

Texture texture_make(const LinearImage *image) {
    Texture texture = {1, {*image}};
    for (LinearImage *last = texture.levels; last->width > 1 || last->height > 1; last++)
        texture.levels[texture.count++] = downsample(last);
    return texture;
}

void texture_free(Texture *texture) {
    for (int level = 1; level < texture->count; level++)
        free(texture->levels[level].pixels);
    texture->count = 0;
}
