#include "io/video/dither.h"

#include "core/math/scalar.h"

enum { SIDE = 8, LEVELS = SIDE * SIDE, CACHE_BITS = 18 };

// What the grain of a pattern counts for, beside an equal error in its mean colour.
#define GRAIN_COST 0.15

typedef struct Mix {
    uint32_t color;
    bool is_known;
    uint8_t first, second;
    uint8_t share; // the second's, of LEVELS
} Mix;

// Stretched so that distance follows the eye, to which green matters most.
static Vec3 position(uint32_t color) {
    return (Vec3){0.75 * color_channel(color, 0), color_channel(color, 1),
                  0.625 * color_channel(color, 2)};
}

static int nearest_entry(const Dither *dither, Vec3 wanted) {
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < dither->palette.count; i++) {
        Vec3 miss = vec3_sub(wanted, dither->positions[i]);
        double cost = vec3_dot(miss, miss);
        nearest = cost < least ? i : nearest;
        least = scalar_min(cost, least);
    }
    return nearest;
}

static Mix best_mix(const Dither *dither, uint32_t color) {
    int first = nearest_entry(dither, position(color));
    Mix mix = {color, true, (uint8_t)first, (uint8_t)first};
    Vec3 start = dither->positions[first], miss = vec3_sub(position(color), start);
    double best_gain = 0;
    for (int i = 0; i < dither->palette.count; i++) {
        // A share s of entry i costs |miss - s step|^2 + GRAIN_COST s (1 - s) |step|^2.
        Vec3 step = vec3_sub(dither->positions[i], start);
        double square = vec3_dot(step, step), along = vec3_dot(miss, step);
        if (2 * along <= GRAIN_COST * square)
            continue;
        double share = along / square;
        double gain = along * (share - GRAIN_COST * (1 - share));
        if (gain > best_gain) {
            best_gain = gain;
            mix.second = (uint8_t)i;
            mix.share = (uint8_t)lround(share * LEVELS);
        }
    }
    return mix;
}

// Bayer's matrix, from 0 to LEVELS - 1.
static unsigned threshold(unsigned x, unsigned y) {
    unsigned level = 0;
    for (unsigned bit = 1; bit < SIDE; bit *= 2)
        level = 4 * level + ((x ^ y) & bit ? 2U : 0U) + (y & bit ? 1U : 0U);
    return level;
}

void dither_begin(Dither *dither, const Palette *palette) {
    *dither = (Dither){*palette, .mixes = memory_new(1 << CACHE_BITS, sizeof(Mix))};
    for (int i = 0; i < palette->count; i++)
        dither->positions[i] = position(palette->colors[i]);
}

void dither_row(Dither *dither, const uint8_t *pixels, int width, int y, uint8_t *entries) {
    const uint32_t golden_ratio = 0x9e3779b9; // spreads near colours over the cache
    unsigned thresholds[SIDE];
    for (unsigned x = 0; x < SIDE; x++)
        thresholds[x] = threshold(x, (unsigned)y);
    for (int x = 0; x < width; x++, pixels += 3) {
        uint32_t color = color_pack(pixels[0], pixels[1], pixels[2]);
        Mix *mix = &dither->mixes[color * golden_ratio >> (32 - CACHE_BITS)];
        if (!mix->is_known || mix->color != color)
            *mix = best_mix(dither, color);
        entries[x] = thresholds[x % SIDE] < mix->share ? mix->second : mix->first;
    }
}

void dither_free(Dither *dither) { free(dither->mixes); }
