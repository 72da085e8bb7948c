// Patterns fixed to a body. Each is averaged over the patch that a sample stands for, so that a
// distant floor turns plain instead of shimmering.
#pragma once

#include "core/geom/box.h"
#include "render/scene/kernels/noise.h"
#include "render/scene/kernels/texture_lookup.h"

// A place on a body, in the body's axes and in units of the pattern's size.
typedef struct {
    Real3 point;
    Real3 blur;          // the patch's extent along each axis
    Real3 normal;        // outward
    Real3 half;          // the body's own half extent
    Mask round, endless; // it is a sphere; it is a plane
    Mask rolled;         // it is the side of a capsule or a cylinder
    Mask turned;         // it is one of those, so its grain runs along y
    Mask flat[3];        // the surface keeps this coordinate constant
    Mask sized;          // else a picture covers each face once, and the unit is the metre
    Words id;
} Patch;

// A wave that is +1 and -1 on alternate unit intervals, averaged over `width`. Wider than a whole
// interval it fades to 0.
KERNEL_INLINE Real square_wave(Real x, Real width) {
    Real phase = x - 0.5f;
    Real from_edge = 0.5f - real_abs(phase - 2 * real_round(phase * 0.5f));
    return real_clamp(2 * from_edge / real_above(width, 1e-6f), -1, 1) *
           real_clamp(2 - width, 0, 1);
}

// The share of a stretch of that width that lies on lines centred on the whole numbers.
KERNEL_INLINE Real line_cover(Real x, Real width, float line) {
    Real offset = real_abs(x - real_round(x)), half = 0.5f * real_clamp(width, 1e-6f, 1);
    Real nearest = real_below(offset + half, line / 2) - real_above(offset - half, -line / 2);
    Real next = offset + half - (1 - line / 2);
    return real_below((real_above(nearest, 0) + real_above(next, 0)) / (2 * half), 1);
}

// These give the share of the second colour.

KERNEL_INLINE Real checker_share(const Patch *patch) {
    Real one = real_all(1);
    // Across a flat face the coordinate is constant, and could sit on an edge of the wave.
    Real wave = real_select(patch->flat[0], one, square_wave(patch->point.x, patch->blur.x)) *
                real_select(patch->flat[1], one, square_wave(patch->point.y, patch->blur.y)) *
                real_select(patch->flat[2], one, square_wave(patch->point.z, patch->blur.z));
    return 0.5f - 0.5f * wave;
}

KERNEL_INLINE Real stripes_share(const Patch *patch) {
    Mask on_end = patch->flat[0];
    return 0.5f - 0.5f * square_wave(real_select(on_end, patch->point.z, patch->point.x) + 0.5f,
                                     real_select(on_end, patch->blur.z, patch->blur.x));
}

KERNEL_INLINE Real grid_share(const Patch *patch, float line) {
    Real one = real_all(1);
    return 1 -
           real_select(patch->flat[0], one, 1 - line_cover(patch->point.x, patch->blur.x, line)) *
               real_select(patch->flat[1], one,
                           1 - line_cover(patch->point.y, patch->blur.y, line)) *
               real_select(patch->flat[2], one,
                           1 - line_cover(patch->point.z, patch->blur.z, line));
}

// Faint blotches, and ever stronger grain within them.
KERNEL_INLINE Real speckle_share(const Patch *patch) {
    static const float strengths[] = {0.2f, 0.2f, 0.3f, 0.4f};
    Real blur = 0.6f * real3_greatest(patch->blur);
    return real_clamp(0.5f + layered_noise(patch->point, blur, patch->id * 0x9e3779b9U, strengths,
                                           COUNT_OF(strengths)),
                      0, 1);
}

// Moves the coordinate that the grain runs along to x.
KERNEL_INLINE Real3 along_grain(Real3 a, Mask y, Mask z) {
    return (Real3){real_select(y, a.y, real_select(z, a.z, a.x)), real_select(y, a.x, a.y),
                   real_select(z, a.x, a.z)};
}

// Growth rings round a line that runs beside a body's longest axis. A plane is laid with boards.
KERNEL_INLINE Real wood_share(const Patch *patch) {
    enum { BOARD_WIDTH = 8, BOARD_LENGTH = 64, PERIOD = NOISE_PERIOD * WOOD_STRETCH };
    Real3 half = patch->half;
    Mask y = real_less(real_max(half.x, half.z), half.y) | patch->turned,
         z = mask_without(real_less(half.x, half.z), y);
    Real3 p = along_grain(patch->point, y, z), blur = along_grain(patch->blur, y, z);
    Words seed = patch->id * 0x9e3779b9U;
    Real joint = real_all(0);
    if (mask_any(patch->endless)) {
        Real row = real_floor(p.z / BOARD_WIDTH);
        Words board = (Words)ints_from_real(row) & (PERIOD / BOARD_WIDTH - 1);
        Real along = p.x / BOARD_LENGTH + random_of(board * 0x85ebca6bU);
        board += ((Words)ints_from_real(real_floor(along)) & (PERIOD / BOARD_LENGTH - 1)) << 16;
        joint = real_where(patch->endless,
                           real_max(line_cover(p.z / BOARD_WIDTH, blur.z / BOARD_WIDTH, 0.02f),
                                    line_cover(along, blur.x / BOARD_LENGTH, 0.0025f)));
        seed += (Words)real_where(patch->endless, (Real)(board * 0xc2b2ae35U));
        p.y = real_select(patch->endless, real_all(0), p.y);
        p.z = real_select(patch->endless, p.z - (row + 0.5f) * BOARD_WIDTH, p.z);
    }
    Real across = real_max(blur.y, blur.z), length = p.x / WOOD_STRETCH;
    Real up = p.y + 7 * random_of(seed + 1), aside = p.z + 5 * random_of(seed + 2);
    Real ring = real_sqrt(up * up + aside * aside) +
                1.1f * noise(length, 0.3f * p.y, 0.3f * p.z, 0.3f * across, seed);
    // Each year's wood darkens slowly, and then ends.
    Real age = ring - real_floor(ring), fall = real_clamp(across, 0.15f, 0.5f);
    Real rings =
        (real_min(age / (1 - fall), (1 - age) / fall) - 0.5f) * real_clamp(1.6f - 2 * across, 0, 1);
    Real fibres = noise(3 * length, 4 * p.y, 4 * p.z, 4 * across, seed + 0x85ebca6bU);
    Real tone = real_where(patch->endless, random_of(seed + 4)) *
                real_clamp(2 - real_max(blur.z / 4, blur.x / 32), 0, 1);
    return real_clamp(0.45f + 0.5f * rings + 0.25f * (fibres + tone), 0, 1) + 1.3f * joint;
}

// A sphere wears the picture as a globe does, and a rod as a tin does its label. Each face of a box
// shows it upright from outside, and a mesh is like the face that it most nearly matches.
KERNEL_INLINE Real3 image_color(const Patch *patch, const Texture *texture, Mask active) {
    Real3 p = patch->point, n = box_face_normal(patch->normal, real3_of(0)), half = patch->half;
    Mask on_x = real_positive(real_abs(n.x)), on_y = real_positive(real_abs(n.y)),
         wrapped = patch->round | patch->rolled, tiled = mask_without(patch->sized, wrapped);
    float width = (float)texture->levels->width, height = (float)texture->levels->height;
    Real2 extent = {
        real_select(tiled, real_all(1), 2 * real_select(on_x, half.z, half.x)),
        real_select(tiled, real_all(height / width), 2 * real_select(on_y, half.z, half.y))};
    Real2 place = {0.5f +
                       real_select(on_x, -n.x * p.z, real_select(on_y, p.x, n.z * p.x)) / extent.x,
                   0.5f + real_select(on_y, n.y * p.z, -p.y) / extent.y};
    place.x = real_select(tiled, place.x - real_floor(place.x), place.x);
    place.y = real_select(tiled, place.y - real_floor(place.y), place.y);
    if (mask_any(wrapped & active)) {
        Real2 globe = globe_place(patch->normal);
        globe.y = real_select(patch->rolled, real_clamp(0.5f - 0.5f * p.y / half.y, 0, 1), globe.y);
        place =
            (Real2){real_select(wrapped, globe.x, place.x), real_select(wrapped, globe.y, place.y)};
        extent.x = real_select(wrapped, 2 * FLOAT_PI * half.x, extent.x);
        extent.y = real_select(patch->round, FLOAT_PI * half.x,
                               real_select(patch->rolled, 2 * half.y, extent.y));
    }
    Real pixels = real3_greatest(patch->blur) * real_max(width / extent.x, height / extent.y);
    Real level = real_clamp(real_log2(real_clamp(pixels, 1, 1e9f)), 0, (float)texture->count - 1);
    const Mask by_wrap[] = {mask_without(active, tiled | wrapped), active & wrapped,
                            active & tiled};
    Real3 color = real3_of(0);
    for (Wrap wrap = WRAP_NONE; wrap <= WRAP_BOTH; wrap++)
        if (mask_any(by_wrap[wrap]))
            color = real3_add(color, levels_at(texture->levels, level, place, wrap, by_wrap[wrap]));
    return color;
}

// The second colour when a scene gives none, as a linear share of the first.
KERNEL_INLINE Real3 shade_of(PatternKind kind, const Patch *patch) {
    if (kind == PATTERN_WOOD)
        return real3_all((Float3){0.56f, 0.45f, 0.36f});
    if (kind == PATTERN_SPECKLE || kind == PATTERN_GRID)
        return real3_of(kind == PATTERN_GRID ? 0.45f : 0.62f);
    return real3_repeat(real_select(patch->round, real_all(0.48f), real_all(0.85f)));
}

KERNEL_INLINE Real3 patterned(const Finishes *finishes, const FinishPattern *pattern,
                              const Patch *patch, Real3 color, Mask active) {
    Real share;
    switch (pattern->kind) {
    case PATTERN_IMAGE:
        return real3_mul(color,
                         image_color(patch, &finishes->textures.items[pattern->texture], active));
    case PATTERN_STRIPES:
        share = stripes_share(patch);
        break;
    case PATTERN_GRID:
        share = grid_share(patch, pattern->line_width);
        break;
    case PATTERN_WOOD:
        share = wood_share(patch);
        break;
    case PATTERN_SPECKLE:
        share = speckle_share(patch);
        break;
    default:
        share = checker_share(patch);
    }
    Real3 second = pattern->has_color ? real3_all(pattern->color)
                                      : real3_mul(color, shade_of(pattern->kind, patch));
    return real3_min(real3_max(real3_lerp(color, second, share), real3_of(0)), real3_of(1));
}
