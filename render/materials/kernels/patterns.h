// Procedural and image textures in object space. Each is box filtered over the sample's footprint,
// so that a distant floor fades to its mean instead of aliasing.
#pragma once

#include "render/materials/kernels/noise.h"
#include "render/materials/kernels/picture_mapping.h"
#include "render/materials/material.h"

// +1 and -1 on alternate unit intervals, box filtered over `width`. Beyond a width of 1 it fades to
// 0.
KERNEL_INLINE Real square_wave(Real x, Real width) {
    Real phase = x - 0.5f;
    Real from_edge = 0.5f - real_abs(phase - 2 * real_round(phase * 0.5f));
    return real_clamp(2 * from_edge / real_maxf(width, 1e-6f), -1, 1) * real_clamp(2 - width, 0, 1);
}

// The fraction of an interval of that width that is covered by lines centred on the integers.
KERNEL_INLINE Real line_coverage(Real x, Real width, float line) {
    Real offset = real_abs(x - real_round(x)), half = 0.5f * real_clamp(width, 1e-6f, 1);
    Real nearest = real_minf(offset + half, line / 2) - real_maxf(offset - half, -line / 2);
    Real next = offset + half - (1 - line / 2);
    return real_minf((real_maxf(nearest, 0) + real_maxf(next, 0)) / (2 * half), 1);
}

// These return the weight of the second colour.

KERNEL_INLINE Real checker_weight(const PatternContext *ctx) {
    Real one = real_splat(1);
    // Across a flat face the coordinate is constant, and could sit on an edge of the wave.
    Real wave = real_select(ctx->is_flat[0], one, square_wave(ctx->point.x, ctx->filter_width.x)) *
                real_select(ctx->is_flat[1], one, square_wave(ctx->point.y, ctx->filter_width.y)) *
                real_select(ctx->is_flat[2], one, square_wave(ctx->point.z, ctx->filter_width.z));
    return 0.5f - 0.5f * wave;
}

KERNEL_INLINE Real stripes_weight(const PatternContext *ctx) {
    Mask on_end = ctx->is_flat[0];
    return 0.5f - 0.5f * square_wave(real_select(on_end, ctx->point.z, ctx->point.x) + 0.5f,
                                     real_select(on_end, ctx->filter_width.z, ctx->filter_width.x));
}

KERNEL_INLINE Real grid_weight(const PatternContext *ctx, float line) {
    Real one = real_splat(1);
    return 1 - real_select(ctx->is_flat[0], one,
                           1 - line_coverage(ctx->point.x, ctx->filter_width.x, line)) *
                   real_select(ctx->is_flat[1], one,
                               1 - line_coverage(ctx->point.y, ctx->filter_width.y, line)) *
                   real_select(ctx->is_flat[2], one,
                               1 - line_coverage(ctx->point.z, ctx->filter_width.z, line));
}

// Faint blotches, and ever stronger grain within them.
KERNEL_INLINE Real speckle_weight(const PatternContext *ctx, float filter_scale) {
    static const float amplitudes[] = {0.2f, 0.2f, 0.3f, 0.4f};
    Real filter_width = 0.6f * filter_scale * real3_max_component(ctx->filter_width);
    return real_clamp(0.5f + fbm(ctx->point, filter_width, ctx->id * 0x9e3779b9U, amplitudes,
                                 COUNT_OF(amplitudes)),
                      0, 1);
}

// Swizzles the grain's axis into x.
KERNEL_INLINE Real3 along_grain(Real3 a, Mask y, Mask z) {
    return (Real3){real_select(y, a.y, real_select(z, a.z, a.x)), real_select(y, a.x, a.y),
                   real_select(z, a.x, a.z)};
}

// Growth rings around a line parallel to a body's longest axis. A plane is laid with boards.
KERNEL_INLINE Real wood_weight(const PatternContext *ctx, float filter_scale) {
    enum { BOARD_WIDTH = 8, BOARD_LENGTH = 64, PERIOD = NOISE_PERIOD * WOOD_STRETCH };
    Real3 half = ctx->half;
    Mask y = real_less(real_max(half.x, half.z), half.y) | ctx->is_axial,
         z = mask_and_not(real_less(half.x, half.z), y);
    Real3 p = along_grain(ctx->point, y, z), filter_width = along_grain(ctx->filter_width, y, z);
    Uints seed = ctx->id * 0x9e3779b9U;
    Real seam = real_splat(0);
    if (mask_any(ctx->is_plane)) {
        Real row = real_floor(p.z / BOARD_WIDTH);
        Uints board = (Uints)ints_from_real(row) & (PERIOD / BOARD_WIDTH - 1);
        Real along = p.x / BOARD_LENGTH + hash_to_signed(board * 0x85ebca6bU);
        board += ((Uints)ints_from_real(real_floor(along)) & (PERIOD / BOARD_LENGTH - 1)) << 16;
        seam = real_where(
            ctx->is_plane,
            real_max(line_coverage(p.z / BOARD_WIDTH, filter_width.z / BOARD_WIDTH, 0.02f),
                     line_coverage(along, filter_width.x / BOARD_LENGTH, 0.0025f)));
        seed += (Uints)real_where(ctx->is_plane, (Real)(board * 0xc2b2ae35U));
        p.y = real_select(ctx->is_plane, real_splat(0), p.y);
        p.z = real_select(ctx->is_plane, p.z - (row + 0.5f) * BOARD_WIDTH, p.z);
    }
    Real across = filter_scale * real_max(filter_width.y, filter_width.z),
         length = p.x / WOOD_STRETCH;
    Real up = p.y + 7 * hash_to_signed(seed + 1), aside = p.z + 5 * hash_to_signed(seed + 2);
    Real ring = real_sqrt(up * up + aside * aside) +
                1.1f * noise(length, 0.3f * p.y, 0.3f * p.z, 0.3f * across, seed);
    // Each year's wood darkens slowly, and then ends.
    Real age = ring - real_floor(ring), fall = real_clamp(across, 0.15f, 0.5f);
    Real rings =
        (real_min(age / (1 - fall), (1 - age) / fall) - 0.5f) * real_clamp(1.6f - 2 * across, 0, 1);
    Real fibres = noise(3 * length, 4 * p.y, 4 * p.z, 4 * across, seed + 0x85ebca6bU);
    Real tone = real_where(ctx->is_plane, hash_to_signed(seed + 4)) *
                real_clamp(2 - real_max(filter_width.z / 4, filter_width.x / 32), 0, 1);
    return real_clamp(0.45f + 0.5f * rings + 0.25f * (fibres + tone), 0, 1) + 1.3f * seam;
}

// The second colour when a scene gives none, as a linear factor on the first.
KERNEL_INLINE Real3 default_second_color(PatternKind kind, const PatternContext *ctx) {
    if (kind == PATTERN_WOOD)
        return real3_from_float3((Float3){0.56f, 0.45f, 0.36f});
    if (kind == PATTERN_SPECKLE || kind == PATTERN_GRID)
        return real3_splat(kind == PATTERN_GRID ? 0.45f : 0.62f);
    return real3_from_real(real_select(ctx->is_sphere, real_splat(0.48f), real_splat(0.85f)));
}

KERNEL_INLINE Real3 pattern_eval(const MaterialTable *materials, const RenderPattern *pattern,
                                 const PatternContext *ctx, Real3 color, Mask active) {
    Real weight;
    switch (pattern->kind) {
    case PATTERN_IMAGE:
        return real3_mul(color, picture_color(ctx, pattern->texture, active));
    case PATTERN_STRIPES:
        weight = stripes_weight(ctx);
        break;
    case PATTERN_GRID:
        weight = grid_weight(ctx, pattern->line_width);
        break;
    case PATTERN_WOOD:
        weight = wood_weight(ctx, materials->noise_filter_scale);
        break;
    case PATTERN_SPECKLE:
        weight = speckle_weight(ctx, materials->noise_filter_scale);
        break;
    default:
        weight = checker_weight(ctx);
    }
    Real3 second = pattern->has_color ? real3_from_float3(pattern->color)
                                      : real3_mul(color, default_second_color(pattern->kind, ctx));
    return real3_min(real3_max(real3_lerp(color, second, weight), real3_splat(0)), real3_splat(1));
}
