// Sawn wood. The unit is the width of a growth ring.
#pragma once

#include "render/materials/kernels/paving.h"

// Swizzles the grain's axis into x, and back.
KERNEL_INLINE Real3 along_grain(Real3 a, Mask y, Mask z) {
    return (Real3){real_select(y, a.y, real_select(z, a.z, a.x)), real_select(y, a.x, a.y),
                   real_select(z, a.x, a.z)};
}

// Noise that is drawn out along x, on a lattice that is turned about it. Its gradient is across x.
KERNEL_FUNCTION Noise fibre_noise(const SolidPoint *at, float along, float across, uint32_t salt) {
    Real3 p = at->point, width = at->filter_width;
    Real fade = band_limit(real_max(along * width.x, across * real_max(width.y, width.z)));
    if (!mask_any(real_positive(fade)))
        return (Noise){0};
    Real3 lattice = {along * p.x + 0.02f * across * p.y, across * (0.8f * p.y + 0.6f * p.z),
                     across * (0.8f * p.z - 0.6f * p.y)};
    Noise noise = noise_with_gradient(lattice, fade, SOLID_PERIOD, at->seed + salt * 0x85ebca6bU);
    Real3 g = noise.gradient;
    noise.gradient = (Real3){real_splat(0), 0.8f * g.y - 0.6f * g.z, 0.6f * g.y + 0.8f * g.z};
    return noise;
}

typedef struct {
    Real swelling; // 1 at its centre, and 0 where the grain is straight again
    Real core;     // coverage
} Knot;

// Branches cross the timber aslant, at most one in each cell of a grid.
KERNEL_INLINE Knot knot_at(const SolidPoint *at) {
    const float length = 26, breadth = 10;
    Real u = at->point.x * (1 / length) + unit_from_byte(at->seed, 1),
         v = (0.8f * at->point.z - 0.6f * at->point.y) * (1 / breadth) +
             unit_from_byte(at->seed, 2);
    Real column = real_round(u), row = real_round(v);
    Uints bits = mix_bits(at->seed + (Uints)ints_from_real(column) * 0x8da6b343U +
                          (Uints)ints_from_real(row) * 0xd8163841U);
    Real size = real_maxf(2.6f * unit_from_byte(bits, 0) - 1.6f, 0); // most cells have none
    u = (u - column + 0.3f * (unit_from_byte(bits, 1) - 0.5f)) * length;
    v = (v - row + 0.3f * (unit_from_byte(bits, 2) - 0.5f)) * breadth;
    Real near = real_maxf(1 - real_sqrt(0.16f * u * u + v * v) * (1 / 3.5f), 0);
    Real core = band_coverage(real_sqrt(0.5f * u * u + v * v), 0.8f * size, at->width + 0.35f);
    return (Knot){size * near * near, core * real_clamp(2 - at->width, 0, 1)};
}

// Growth rings about a pith that is nearly parallel to x, so that a face cuts them in long arches.
KERNEL_INLINE SolidSample timber_sample(const SolidPoint *at) {
    Noise sway = fibre_noise(at, 1.f / 20, 0.22f, 1), streaks = fibre_noise(at, 1.f / 14, 1.3f, 2),
          fibres = fibre_noise(at, 0.2f, 5, 3), pores = fibre_noise(at, 1.1f, 17, 4);
    Knot knot = knot_at(at);
    Uints bits = mix_bits(at->seed);
    Real3 p = at->point, width = at->filter_width;
    Real2 turn = real_cos_sin_turns(unit_from_byte(bits, 0) - 0.5f);
    Real reach = 3 + 6 * unit_from_byte(bits, 1) + 0.14f * (unit_from_byte(bits, 2) - 0.5f) * p.x;
    Real up = p.y + reach * turn.x, aside = p.z + 0.6f * reach * turn.y,
         radius = real_sqrt(up * up + aside * aside + 0.01f);
    Real ring = radius + 1.1f * sway.value + 0.16f * streaks.value + 0.07f * fibres.value +
                3 * knot.swelling;
    // Good years and bad ones.
    Real wave = 0.19f * ring;
    wave -= real_round(wave);
    ring = 1.3f * ring + 3.2f * wave * (1 - 2 * real_abs(wave));
    Real across = 1.4f *
                  (real_max(width.y * (real_abs(up) / radius + 0.2f),
                            width.z * (real_abs(aside) / radius + 0.2f)) +
                   0.08f * width.x) *
                  (1 + 2 * knot.swelling);
    // Each year's wood darkens ever faster, and then ends.
    Real year = real_floor(ring), age = ring - year, fall = real_clamp(across, 0.1f, 0.5f);
    Real rise = age / (1 - fall), drop = (1 - age) / fall, late = real_min(rise, drop);
    Real vigour = 0.55f + 0.9f * unit_from_byte(mix_bits(bits + (Uints)ints_from_real(year)), 1),
         resolved = real_clamp(1.7f - 2 * across, 0, 1);
    Real rings = (vigour * late * late - 1.f / 3) * resolved;
    Real open = real_maxf(pores.value - 0.2f, 0) - 0.07f * pores.fade;
    SolidSample sample = {.second = 0.62f * rings + 0.26f * streaks.value + 0.3f * fibres.value +
                                    0.2f * sway.gradient.y + 0.6f * open + 0.35f * knot.swelling +
                                    0.7f * knot.core,
                          .shade = -0.25f * knot.core - 0.2f * open,
                          .warmth = 0.07f * sway.value,
                          .roughness = 2 * open + fibres.value - rings + 0.6f * streaks.value};
    // Soft early wood wears away, and leaves the late wood standing.
    Real ridge = 0.09f * resolved * late * (real_clamp(4 * (drop - rise), -1, 1) - 0.3f) / radius;
    sample.slope = (Real3){real_splat(0), ridge * up, ridge * aside};
    add_bumps(&sample, &sway, real_splat(0.012f));
    add_bumps(&sample, &streaks, real_splat(0.025f));
    add_bumps(&sample, &fibres, real_splat(0.055f));
    add_bumps(&sample, &pores, real_splat(0.07f));
    return sample;
}

// The grain follows a body's longest axis. A plane is laid with boards.
KERNEL_INLINE SolidSample wood_sample(const PatternContext *ctx, SolidPoint at) {
    const Bond boards = {.length = 64, .breadth = 8, .irregularity = 1};
    Paving paving = {box_edges(ctx), .resolved = real_splat(1)};
    if (mask_any(ctx->is_plane))
        lay_paving(ctx, boards, ctx->is_plane, &at, &paving);
    Real3 half = ctx->half;
    Mask y = mask_and_not(real_less(real_max(half.x, half.z), half.y) | ctx->is_axial,
                          ctx->is_plane),
         z = mask_and_not(real_less(half.x, half.z), y | ctx->is_plane);
    SolidPoint timber = {along_grain(at.point, y, z), along_grain(at.filter_width, y, z), at.width,
                         at.seed};
    SolidSample sample = timber_sample(&timber);
    sample.slope = along_grain(sample.slope, y, z);
    // End grain soaks up the finish, so it is darker and duller.
    Real end = real_abs(along_grain(ctx->normal, y, z).x);
    end *= end * end;
    sample.second += 0.25f * end;
    sample.roughness += end;
    if (mask_any(ctx->is_box)) {
        Noise dents = fibre_noise(&timber, 0.3f, 0.5f, 5);
        dents.gradient = real3_scale(along_grain(dents.gradient, y, z), real_splat(0.5f));
        Real scale = real_where(ctx->is_box, real_minf(0.15f * real3_min_component(half), 0.6f));
        Real worn = wear_edges(&sample, &paving, &at, &dents, 0.2f * scale, 1.3f * scale);
        sample.second -= 0.25f * worn;
        sample.roughness += worn;
    }
    if (mask_any(ctx->is_plane)) {
        Real gap = joint_coverage(&paving, &at, boards, real_splat(0.06f), 0.06f);
        Real3 rim =
            real3_scale(edge_coverage(&paving.edges, &at, real_splat(0.16f), real_splat(0.1f)),
                        -0.3f * paving.resolved);
        SolidSample laid = sample;
        laid.second = sample.second * paving.interior + 0.42f * paving.tone;
        laid.shade = sample.shade * paving.interior - 0.75f * gap;
        laid.warmth = sample.warmth * paving.interior + 0.05f * paving.hue;
        laid.roughness += 0.4f * paving.hue + 3 * gap;
        // No board lies quite level.
        laid.slope = real3_add(real3_scale(sample.slope, real_splat(0.6f)),
                               real3_mul(rim, paving.edges.direction));
        laid.slope.z += 0.008f * paving.hue;
        SELECT_FIELDS(ctx->is_plane, &laid, &sample);
    }
    return sample;
}
