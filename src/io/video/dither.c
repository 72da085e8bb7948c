#include "io/video/dither.h"

#include "core/math/scalar.h"

enum { BAYER_SIZE = 8, BAYER_LEVELS = BAYER_SIZE * BAYER_SIZE, CACHE_BITS = 18 };

// The weight of a pattern's variance, relative to the squared error of its mean colour.
#define NOISE_WEIGHT 0.15

typedef struct DitherPair {
    uint32_t color;
    bool is_valid;
    uint8_t first, second;
    uint8_t fraction; // of the second, out of BAYER_LEVELS
} DitherPair;

// Scaled so that distance is roughly perceptual: green matters most.
static Vec3 weighted_rgb(uint32_t color) {
    return (Vec3){0.75 * palette_color_channel(color, 0), palette_color_channel(color, 1),
                  0.625 * palette_color_channel(color, 2)};
}

static int nearest_index(const Dither *dither, Vec3 target) {
    int nearest = 0;
    double min_cost = INFINITY;
    for (int i = 0; i < dither->palette.count; i++) {
        Vec3 residual = vec3_sub(target, dither->points[i]);
        double cost = vec3_dot(residual, residual);
        nearest = cost < min_cost ? i : nearest;
        min_cost = scalar_min(cost, min_cost);
    }
    return nearest;
}

static DitherPair best_pair(const Dither *dither, uint32_t color) {
    int first = nearest_index(dither, weighted_rgb(color));
    DitherPair pair = {color, true, (uint8_t)first, (uint8_t)first};
    Vec3 start = dither->points[first], residual = vec3_sub(weighted_rgb(color), start);
    double best_gain = 0;
    for (int i = 0; i < dither->palette.count; i++) {
        // A fraction s of entry i costs |residual - s step|^2 + NOISE_WEIGHT s (1 - s) |step|^2.
        Vec3 step = vec3_sub(dither->points[i], start);
        double length_squared = vec3_dot(step, step), projection = vec3_dot(residual, step);
        if (2 * projection <= NOISE_WEIGHT * length_squared)
            continue;
        double fraction = projection / length_squared;
        double gain = projection * (fraction - NOISE_WEIGHT * (1 - fraction));
        if (gain > best_gain) {
            best_gain = gain;
            pair.second = (uint8_t)i;
            pair.fraction = (uint8_t)lround(fraction * BAYER_LEVELS);
        }
    }
    return pair;
}

// The Bayer matrix, from 0 to BAYER_LEVELS - 1.
static unsigned bayer_threshold(unsigned x, unsigned y) {
    unsigned level = 0;
    for (unsigned bit = 1; bit < BAYER_SIZE; bit *= 2)
        level = 4 * level + ((x ^ y) & bit ? 2U : 0U) + (y & bit ? 1U : 0U);
    return level;
}

void dither_init(Dither *dither, const Palette *palette) {
    *dither = (Dither){*palette, .cache = memory_new(1 << CACHE_BITS, sizeof(DitherPair))};
    for (int i = 0; i < palette->count; i++)
        dither->points[i] = weighted_rgb(palette->colors[i]);
}

void dither_row(Dither *dither, const uint8_t *pixels, int width, int y, uint8_t *indices) {
    const uint32_t golden_ratio = 0x9e3779b9; // Fibonacci hashing
    unsigned thresholds[BAYER_SIZE];
    for (unsigned x = 0; x < BAYER_SIZE; x++)
        thresholds[x] = bayer_threshold(x, (unsigned)y);
    for (int x = 0; x < width; x++, pixels += 3) {
        uint32_t color = palette_pack_color(pixels[0], pixels[1], pixels[2]);
        DitherPair *pair = &dither->cache[color * golden_ratio >> (32 - CACHE_BITS)];
        if (!pair->is_valid || pair->color != color)
            *pair = best_pair(dither, color);
        indices[x] = thresholds[x % BAYER_SIZE] < pair->fraction ? pair->second : pair->first;
    }
}

void dither_free(Dither *dither) { free(dither->cache); }
