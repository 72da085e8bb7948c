// LDR-FLIP (Andersson, Nilsson, Akenine-Moller, Oskarsson, Astrom and Fairchild, 2020): the
// perceived difference when flipping between two images, from 0 to 1.
//
// Every filter is separable: a vertical pass, then a horizontal one.
#include "core/base/cpu.h"
#include "tools/compare/metrics/kernels/convolve.h"

// Colour distances are divided by 512, which none reaches, and then raised to the power 0.7.
#define DISTANCE_SCALE 512.f
#define GREEN_TO_BLUE (41.2761f / 78.7932425f)
// Error redistribution: distances up to KNEE map to errors up to KNEE_ERROR, and the rest up to 1.
#define KNEE (0.4f * GREEN_TO_BLUE)
#define KNEE_ERROR 0.95f

enum { LUMINANCE, RED_GREEN, BLUE_YELLOW };

// One row of one image, after the vertical pass.
typedef struct {
    _Alignas(CACHE_LINE) float luminance[TILE_STRIDE];
    float red_green[TILE_STRIDE], blue_yellow[2][TILE_STRIDE];
    float feature[TILE_STRIDE], edge[TILE_STRIDE], point[TILE_STRIDE];
} FlipRow;

typedef struct {
    Real3 color; // XYZ at first, and then CIELAB
    Real edge, point;
} FlipPixel;

MetricKernel KERNEL_VARIANT(flip_of_tile);

static inline Real3 transform(const float matrix[3][3], Real3 v) {
    return (Real3){matrix[0][0] * v.x + matrix[0][1] * v.y + matrix[0][2] * v.z,
                   matrix[1][0] * v.x + matrix[1][1] * v.y + matrix[1][2] * v.z,
                   matrix[2][0] * v.x + matrix[2][1] * v.y + matrix[2][2] * v.z};
}

static inline Real linear_from_srgb(Real level) {
    Real value = level * (1.f / 255);
    return real_select(real_less_equal(value, real_splat(0.04045f)), value * (1 / 12.92f),
                       real_pow((value + 0.055f) * (1 / 1.055f), real_splat(2.4f)));
}

static void to_opponent_space(MetricTile *tile, const MetricFilters *filters, int image,
                              bool over_white) {
    float(*values)[PLANE_FLOATS] = tile->values[image];
    for (int y = 0; y < tile->height + 2 * MAX_RADIUS; y++) {
        for (int at = y * TILE_STRIDE; at < y * TILE_STRIDE + tile_span(tile); at += LANES) {
            Real background = over_white ? 255 - real_load(values[3] + at) : real_splat(0);
            Real3 xyz =
                transform(filters->xyz_from_rgb,
                          (Real3){linear_from_srgb(real_load(values[0] + at) + background),
                                  linear_from_srgb(real_load(values[1] + at) + background),
                                  linear_from_srgb(real_load(values[2] + at) + background)});
            real_store_unaligned(tile->scratch[image][LUMINANCE] + at, xyz.y);
            real_store_unaligned(tile->scratch[image][RED_GREEN] + at, xyz.x - xyz.y);
            real_store_unaligned(tile->scratch[image][BLUE_YELLOW] + at, xyz.y - xyz.z);
        }
    }
}

static void filter_vertical(const MetricTile *tile, const MetricFilters *filters, int image, int y,
                            FlipRow *row) {
    const ptrdiff_t down = TILE_STRIDE;
    for (int x = 0; x < tile_span(tile); x += LANES) {
        int at = (y + MAX_RADIUS) * TILE_STRIDE + x;
        const float *luminance = tile->scratch[image][LUMINANCE] + at;
        const float *red_green = tile->scratch[image][RED_GREEN] + at;
        const float *blue_yellow = tile->scratch[image][BLUE_YELLOW] + at;
        real_store_unaligned(row->luminance + x,
                             convolve_even(&filters->luminance, NARROW_RADIUS, luminance, down));
        real_store_unaligned(row->red_green + x,
                             convolve_even(&filters->red_green, NARROW_RADIUS, red_green, down));
        for (int i = 0; i < 2; i++)
            real_store_unaligned(
                row->blue_yellow[i] + x,
                convolve_even(&filters->blue_yellow[i], MAX_RADIUS, blue_yellow, down));
        real_store_unaligned(row->feature + x,
                             convolve_even(&filters->feature, FEATURE_RADIUS, luminance, down));
        real_store_unaligned(row->edge + x,
                             convolve_odd(&filters->edge, FEATURE_RADIUS, luminance, down));
        real_store_unaligned(row->point + x,
                             convolve_balanced(&filters->point, FEATURE_RADIUS, luminance, down));
    }
}

static inline Real lab_curve(Real t) {
    const float toe = 6.f / 29;
    return real_select(real_less(real_splat(toe * toe * toe), t), real_pow(t, real_splat(1.f / 3)),
                       t * (1 / (3 * toe * toe)) + 4.f / 29);
}

static inline Real length_of(Real a, Real b) { return real_sqrt(a * a + b * b); }

static void filter_horizontal(const MetricFilters *filters, const FlipRow *row, int width,
                              FlipPixel *pixels) {
    for (int x = TILE_MARGIN; x < TILE_MARGIN + width; x += LANES) {
        Real luminance = convolve_even(&filters->luminance, NARROW_RADIUS, row->luminance + x, 1);
        Real red_green = convolve_even(&filters->red_green, NARROW_RADIUS, row->red_green + x, 1);
        Real blue_yellow =
            convolve_even(&filters->blue_yellow[0], MAX_RADIUS, row->blue_yellow[0] + x, 1) +
            convolve_even(&filters->blue_yellow[1], MAX_RADIUS, row->blue_yellow[1] + x, 1);
        const float *feature = row->feature + x;
        *pixels++ = (FlipPixel){
            {luminance + red_green, luminance, luminance - blue_yellow},
            length_of(convolve_odd(&filters->edge, FEATURE_RADIUS, feature, 1),
                      convolve_even(&filters->feature, FEATURE_RADIUS, row->edge + x, 1)),
            length_of(convolve_balanced(&filters->point, FEATURE_RADIUS, feature, 1),
                      convolve_even(&filters->feature, FEATURE_RADIUS, row->point + x, 1))};
    }
}

// To Hunt-adjusted CIELAB, whose chroma is scaled by lightness.
static inline Real3 lab_from_xyz(const MetricFilters *filters, Real3 xyz) {
    Real3 rgb = transform(filters->rgb_from_xyz, xyz);
    xyz = transform(filters->xyz_from_rgb, (Real3){real_clamp(rgb.x, 0, 1), real_clamp(rgb.y, 0, 1),
                                                   real_clamp(rgb.z, 0, 1)});
    Real3 curved = {lab_curve(xyz.x), lab_curve(xyz.y), lab_curve(xyz.z)};
    Real lightness = 116 * curved.y - 16;
    return (Real3){lightness, 5 * lightness * (curved.x - curved.y),
                   2 * lightness * (curved.y - curved.z)};
}

// The HyAB distance, compressed and remapped to 0..1.
static inline Real color_error(Real3 a, Real3 b) {
    Real3 delta = real3_sub(a, b);
    Real distance = real_abs(delta.x) + length_of(delta.y, delta.z);
    Real compressed = real_pow(distance * (1 / DISTANCE_SCALE), real_splat(0.7f));
    Real error =
        real_select(real_less(compressed, real_splat(KNEE)), compressed * (KNEE_ERROR / KNEE),
                    KNEE_ERROR + (compressed - KNEE) * ((1 - KNEE_ERROR) / (GREEN_TO_BLUE - KNEE)));
    return real_select(real_positive(distance), error, real_splat(0));
}

// The feature difference (edges or points) amplifies the colour difference.
static inline Real flip_error(Real color, const FlipPixel *a, const FlipPixel *b) {
    Real feature = real_max(real_abs(a->edge - b->edge), real_abs(a->point - b->point));
    Real power = real_max(1 - real_sqrt(feature * 0.707106781f), real_splat(0));
    return real_select(real_positive(color), real_pow(color, power), real_splat(0));
}

// Each stage is its own loop, since out-of-order execution overlaps only short iterations.
static void accumulate_row(MetricTile *tile, const MetricFilters *filters, int y) {
    FlipPixel pixels[2][TILE_WIDTH / LANES];
    Real colors[TILE_WIDTH / LANES];
    int count = tile->width / LANES;
    for (int image = 0; image < 2; image++) {
        FlipRow row;
        filter_vertical(tile, filters, image, y, &row);
        filter_horizontal(filters, &row, tile->width, pixels[image]);
        for (int i = 0; i < count; i++)
            pixels[image][i].color = lab_from_xyz(filters, pixels[image][i].color);
    }
    for (int i = 0; i < count; i++)
        colors[i] = color_error(pixels[0][i].color, pixels[1][i].color);
    for (int i = 0; i < count; i++) {
        float *error = tile->flip[y] + i * LANES;
        real_store_unaligned(
            error, real_max(real_load(error), flip_error(colors[i], &pixels[0][i], &pixels[1][i])));
    }
}

static void accumulate_max(MetricTile *tile, const MetricFilters *filters, bool over_white) {
    for (int image = 0; image < 2; image++)
        to_opponent_space(tile, filters, image, over_white);
    for (int y = 0; y < tile->height; y++)
        accumulate_row(tile, filters, y);
}

// With alpha, takes the maximum over black and white backgrounds: no change can hide on both.
void KERNEL_VARIANT(flip_of_tile)(MetricTile *tile, const MetricFilters *filters) {
    memset(tile->flip, 0, sizeof tile->flip);
    accumulate_max(tile, filters, false);
    if (tile->channels == 4)
        accumulate_max(tile, filters, true);
}
