// LDR-FLIP (Andersson, Nilsson, Akenine-Moller, Oskarsson, Astrom and Fairchild, 2020): how much a
// viewer notices on flipping between two pictures, from 0 to 1.
//
// Every filter is split into a pass down the tile and a pass across it.
#include "core/base/cpu.h"
#include "tools/compare/kernels/convolve.h"

// Colour distances are divided by 512, which none reaches, and then raised to the power 0.7.
#define DISTANCE_SCALE 512.f
#define GREEN_TO_BLUE (41.2761f / 78.7932425f)
// So much of the distance from green to blue takes up so much of the error's range.
#define KNEE (0.4f * GREEN_TO_BLUE)
#define KNEE_ERROR 0.95f

enum { LUMINANCE, RED_GREEN, BLUE_YELLOW };

// One row of one picture, after the pass down.
typedef struct {
    _Alignas(CACHE_LINE) float luminance[TILE_STRIDE];
    float red_green[TILE_STRIDE], blue_yellow[2][TILE_STRIDE];
    float feature[TILE_STRIDE], edge[TILE_STRIDE], point[TILE_STRIDE];
} HalfFiltered;

typedef struct {
    Real3 color; // XYZ at first, and then CIELAB
    Real edge, point;
} Percept;

TileKernel THIS_BUILD(flip_of_tile);

static inline Real3 transform(const float matrix[3][3], Real3 v) {
    return (Real3){matrix[0][0] * v.x + matrix[0][1] * v.y + matrix[0][2] * v.z,
                   matrix[1][0] * v.x + matrix[1][1] * v.y + matrix[1][2] * v.z,
                   matrix[2][0] * v.x + matrix[2][1] * v.y + matrix[2][2] * v.z};
}

static inline Real linear_from_level(Real level) {
    Real value = level * (1.f / 255);
    return real_select(real_at_most(value, real_all(0.04045f)), value * (1 / 12.92f),
                       real_pow((value + 0.055f) * (1 / 1.055f), real_all(2.4f)));
}

static void find_opponents(Tile *tile, const Filters *filters, int picture, bool over_white) {
    float(*values)[PLANE_FLOATS] = tile->values[picture];
    for (int y = 0; y < tile->height + 2 * REACH; y++) {
        for (int at = y * TILE_STRIDE; at < y * TILE_STRIDE + tile_span(tile); at += LANES) {
            Real behind = over_white ? 255 - real_load(values[3] + at) : real_all(0);
            Real3 xyz = transform(filters->xyz_from_rgb,
                                  (Real3){linear_from_level(real_load(values[0] + at) + behind),
                                          linear_from_level(real_load(values[1] + at) + behind),
                                          linear_from_level(real_load(values[2] + at) + behind)});
            real_write(tile->scratch[picture][LUMINANCE] + at, xyz.y);
            real_write(tile->scratch[picture][RED_GREEN] + at, xyz.x - xyz.y);
            real_write(tile->scratch[picture][BLUE_YELLOW] + at, xyz.y - xyz.z);
        }
    }
}

static void filter_down(const Tile *tile, const Filters *filters, int picture, int y,
                        HalfFiltered *row) {
    const ptrdiff_t down = TILE_STRIDE;
    for (int x = 0; x < tile_span(tile); x += LANES) {
        int at = (y + REACH) * TILE_STRIDE + x;
        const float *luminance = tile->scratch[picture][LUMINANCE] + at;
        const float *red_green = tile->scratch[picture][RED_GREEN] + at;
        const float *blue_yellow = tile->scratch[picture][BLUE_YELLOW] + at;
        real_write(row->luminance + x,
                   convolve_even(&filters->luminance, NARROW_RADIUS, luminance, down));
        real_write(row->red_green + x,
                   convolve_even(&filters->red_green, NARROW_RADIUS, red_green, down));
        for (int i = 0; i < 2; i++)
            real_write(row->blue_yellow[i] + x,
                       convolve_even(&filters->blue_yellow[i], REACH, blue_yellow, down));
        real_write(row->feature + x,
                   convolve_even(&filters->feature, FEATURE_RADIUS, luminance, down));
        real_write(row->edge + x, convolve_odd(&filters->edge, FEATURE_RADIUS, luminance, down));
        real_write(row->point + x,
                   convolve_balanced(&filters->point, FEATURE_RADIUS, luminance, down));
    }
}

static inline Real lab_curve(Real t) {
    const float toe = 6.f / 29;
    return real_select(real_less(real_all(toe * toe * toe), t), real_pow(t, real_all(1.f / 3)),
                       t * (1 / (3 * toe * toe)) + 4.f / 29);
}

static inline Real length_of(Real a, Real b) { return real_sqrt(a * a + b * b); }

static void filter_across(const Filters *filters, const HalfFiltered *row, int width,
                          Percept *percepts) {
    for (int x = TILE_MARGIN; x < TILE_MARGIN + width; x += LANES) {
        Real luminance = convolve_even(&filters->luminance, NARROW_RADIUS, row->luminance + x, 1);
        Real red_green = convolve_even(&filters->red_green, NARROW_RADIUS, row->red_green + x, 1);
        Real blue_yellow =
            convolve_even(&filters->blue_yellow[0], REACH, row->blue_yellow[0] + x, 1) +
            convolve_even(&filters->blue_yellow[1], REACH, row->blue_yellow[1] + x, 1);
        const float *feature = row->feature + x;
        *percepts++ = (Percept){
            {luminance + red_green, luminance, luminance - blue_yellow},
            length_of(convolve_odd(&filters->edge, FEATURE_RADIUS, feature, 1),
                      convolve_even(&filters->feature, FEATURE_RADIUS, row->edge + x, 1)),
            length_of(convolve_balanced(&filters->point, FEATURE_RADIUS, feature, 1),
                      convolve_even(&filters->feature, FEATURE_RADIUS, row->point + x, 1))};
    }
}

// To CIELAB, with less colour where it is dark (the Hunt effect).
static inline Real3 lab_from_xyz(const Filters *filters, Real3 xyz) {
    Real3 rgb = transform(filters->rgb_from_xyz, xyz);
    xyz = transform(filters->xyz_from_rgb, (Real3){real_clamp(rgb.x, 0, 1), real_clamp(rgb.y, 0, 1),
                                                   real_clamp(rgb.z, 0, 1)});
    Real3 curved = {lab_curve(xyz.x), lab_curve(xyz.y), lab_curve(xyz.z)};
    Real lightness = 116 * curved.y - 16;
    return (Real3){lightness, 5 * lightness * (curved.x - curved.y),
                   2 * lightness * (curved.y - curved.z)};
}

static inline Real color_error(Real3 a, Real3 b) {
    Real3 apart = real3_sub(a, b);
    Real distance = real_abs(apart.x) + length_of(apart.y, apart.z);
    Real felt = real_pow(distance * (1 / DISTANCE_SCALE), real_all(0.7f));
    Real error =
        real_select(real_less(felt, real_all(KNEE)), felt * (KNEE_ERROR / KNEE),
                    KNEE_ERROR + (felt - KNEE) * ((1 - KNEE_ERROR) / (GREEN_TO_BLUE - KNEE)));
    return real_select(real_positive(distance), error, real_all(0));
}

// A change in edges or points makes a change in colour easier to see.
static inline Real whole_error(Real color, const Percept *a, const Percept *b) {
    Real feature = real_max(real_abs(a->edge - b->edge), real_abs(a->point - b->point));
    Real power = real_max(1 - real_sqrt(feature * 0.707106781f), real_all(0));
    return real_select(real_positive(color), real_pow(color, power), real_all(0));
}

// Each step is a loop of its own, as the processor overlaps the turns of only a short one.
static void raise_row(Tile *tile, const Filters *filters, int y) {
    Percept percepts[2][TILE_WIDTH / LANES];
    Real colors[TILE_WIDTH / LANES];
    int count = tile->width / LANES;
    for (int picture = 0; picture < 2; picture++) {
        HalfFiltered row;
        filter_down(tile, filters, picture, y, &row);
        filter_across(filters, &row, tile->width, percepts[picture]);
        for (int i = 0; i < count; i++)
            percepts[picture][i].color = lab_from_xyz(filters, percepts[picture][i].color);
    }
    for (int i = 0; i < count; i++)
        colors[i] = color_error(percepts[0][i].color, percepts[1][i].color);
    for (int i = 0; i < count; i++) {
        float *error = tile->flip[y] + i * LANES;
        real_write(error, real_max(real_load(error),
                                   whole_error(colors[i], &percepts[0][i], &percepts[1][i])));
    }
}

static void raise_errors(Tile *tile, const Filters *filters, bool over_white) {
    for (int picture = 0; picture < 2; picture++)
        find_opponents(tile, filters, picture, over_white);
    for (int y = 0; y < tile->height; y++)
        raise_row(tile, filters, y);
}

// No change in alpha can hide over both black and white.
void THIS_BUILD(flip_of_tile)(Tile *tile, const Filters *filters) {
    memset(tile->flip, 0, sizeof tile->flip);
    raise_errors(tile, filters, false);
    if (tile->channels == 4)
        raise_errors(tile, filters, true);
}
