// Flat patterns and pictures in object space. Each is box filtered over the sample's footprint,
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

// The second colour when a scene gives none, as a linear factor on the first.
KERNEL_INLINE Real3 default_second_color(PatternKind kind, const PatternContext *ctx) {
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
