// Sawn wood. The unit is the width of a growth ring.
#pragma once

#include "render/materials/kernels/paving.h"

// Swizzles the grain's axis into x, and back.
KERNEL_INLINE Real3 along_grain(Real3 a, Mask y, Mask z) {
    return (Real3){real_select(y, a.y, real_select(z, a.z, a.x)), real_select(y, a.x, a.y),
                   real_select(z, a.x, a.z)};
}

// Of the rings' profile. It also offsets knots, so that a floor is as bright from afar as close by.
#define RING_MEAN 0.385f

// A SolidPoint with the grain along x.
typedef struct {
    SolidPoint at;
    Real2 across;  // the point's coordinates on a lattice that is turned about x
    Real2 turn;    // that angle's cosine and sine
    Real width;    // of the filter, across the grain
    bool is_board; // in every active lane, which then needs only one layer of the lattice
} Timber;

// Noise that is drawn out along x. Its gradient is across x.
KERNEL_INLINE Noise fibre_noise(const Timber *timber, float along, float across, uint32_t salt) {
    const SolidPoint *at = &timber->at;
    // It fades about as a box filter would fade it, so that more samples show much the same.
    Real fade = real_clamp(
        1.15f - 0.62f * real_max(along * at->filter_width.x, across * timber->width), 0, 1);
    if (!mask_any(real_positive(fade)))
        return (Noise){0};
    Real3 lattice = {along * at->point.x + 0.02f * across * at->point.y, across * timber->across.x,
                     across * timber->across.y};
    Noise noise = noise_with_gradient(lattice, fade, SOLID_PERIOD, at->seed + salt * 0x85ebca6bU,
                                      timber->is_board);
    Real3 g = noise.gradient;
    Real2 turn = timber->turn;
    noise.gradient =
        (Real3){real_splat(0), turn.x * g.y - turn.y * g.z, turn.y * g.y + turn.x * g.z};
    return noise;
}

// A board's lattice lies in its face.
KERNEL_INLINE Timber timber_at(const SolidPoint *at, Mask y, Mask z, Mask boards, Mask active) {
    Real3 p = along_grain(at->point, y, z), width = along_grain(at->filter_width, y, z);
    Real2 turn = {real_select(boards, real_splat(0), real_splat(0.8f)),
                  real_select(boards, real_splat(1), real_splat(0.6f))};
    return (Timber){{p, width, at->width, at->seed},
                    {turn.x * p.y + turn.y * p.z, turn.x * p.z - turn.y * p.y},
                    turn,
                    real_max(width.y, width.z),
                    !mask_any(mask_and_not(active, boards))};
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
    Uints bits = scramble_bits(at->seed + (Uints)ints_from_real(column) * 0x8da6b343U +
                               (Uints)ints_from_real(row) * 0xd8163841U);
    Real size = real_maxf(2.6f * unit_from_byte(bits, 0) - 1.6f, 0); // most cells have none
    u = (u - column + 0.3f * (unit_from_byte(bits, 1) - 0.5f)) * length;
    v = (v - row + 0.3f * (unit_from_byte(bits, 2) - 0.5f)) * breadth;
    Real near = real_maxf(1 - real_sqrt(0.16f * u * u + v * v) * (1 / 3.5f), 0);
    Real core = band_coverage(real_sqrt(0.5f * u * u + v * v), 0.8f * size, at->width + 0.35f);
    return (Knot){size * near * near, core * real_clamp(2 - at->width, 0, 1)};
}

KERNEL_INLINE Real year_vigour(Real year, Uints seed) {
    return 0.55f + 0.9f * unit_from_byte(scramble_bits(seed + (Uints)ints_from_real(year)), 1);
}

// Each year's wood darkens as the square of its age, and then ends. This is box filtered over
// `width`, of up to a year.
KERNEL_INLINE Real ring_profile(Real ring, Real width, Uints seed) {
    Real start = ring - 0.5f * width, year = real_floor(start), from = start - year;
    Real to = real_minf(from + width, 1), beyond = from + width - to;
    return (year_vigour(year, seed) * (to * to * to - from * from * from) +
            year_vigour(year + 1, seed) * beyond * beyond * beyond) /
           (3 * width);
}

// Growth rings about a pith that is nearly parallel to x, so that a face cuts them in long arches.
// Streaks show by `side`, which is less on end grain.
KERNEL_INLINE SolidSample timber_sample(const Timber *timber, Real side) {
    const SolidPoint *at = &timber->at;
    Noise sway = fibre_noise(timber, 1.f / 20, 0.22f, 1),
          streaks = fibre_noise(timber, 1.f / 14, 1.3f, 2),
          fibres = fibre_noise(timber, 0.18f, 4.5f, 3), pores = fibre_noise(timber, 1, 13, 4);
    Knot knot = knot_at(at);
    Uints bits = scramble_bits(at->seed);
    Real3 p = at->point;
    Real2 turn = real_cos_sin_turns(unit_from_byte(bits, 0) - 0.5f);
    Real taper = 0.14f * (unit_from_byte(bits, 2) - 0.5f),
         reach = 3 + 6 * unit_from_byte(bits, 1) + taper * p.x;
    Real up = p.y + reach * turn.x, aside = p.z + 0.6f * reach * turn.y,
         radius = real_sqrt(up * up + aside * aside + 0.01f);
    Real ring = radius + 1.1f * sway.value + 0.16f * streaks.value + 0.07f * fibres.value +
                3 * knot.swelling;
    // Good years and bad ones.
    Real wave = 0.19f * ring;
    wave -= real_round(wave);
    ring = 1.3f * ring + 3.2f * wave * (1 - 2 * real_abs(wave));
    Real3 outward = {taper * (up * turn.x + 0.6f * aside * turn.y) / radius,
                     up / radius + 0.24f * sway.gradient.y + 0.2f * streaks.gradient.y,
                     aside / radius + 0.24f * sway.gradient.z + 0.2f * streaks.gradient.z};
    Real across = (1.9f - 2.4f * real_abs(wave)) * change_across(at, outward) +
                  (0.1f + 2 * knot.swelling) * timber->width;
    Real rings = (ring_profile(ring, real_clamp(across, 0.12f, 1), bits) - RING_MEAN) *
                 real_clamp(2 - 1.4f * across, 0, 1);
    Real open = real_maxf(pores.value - 0.2f, 0) - 0.07f * pores.fade;
    SolidSample sample = {
        .second = 0.68f * rings + side * (0.26f * streaks.value + 0.32f * fibres.value) +
                  0.2f * sway.gradient.z + 0.6f * open + 0.35f * knot.swelling + 0.7f * knot.core,
        .shade = -0.25f * knot.core - 0.45f * open,
        .warmth = 0.05f * sway.value,
        .roughness = 2 * open + fibres.value - rings + 0.6f * streaks.value};
    // Soft early wood wears away, and leaves the late wood standing.
    Real age = ring - real_floor(ring), ridge = 0.5f * age * (1 - age) * (1 - 2 * age) *
                                                real_clamp(1.5f - 3 * across, 0, 1) / radius;
    sample.slope = (Real3){real_splat(0), ridge * up, ridge * aside};
    add_bumps(&sample, &sway, real_splat(0.012f));
    add_bumps(&sample, &streaks, real_splat(0.025f));
    add_bumps(&sample, &fibres, real_splat(0.075f));
    add_bumps(&sample, &pores, real_splat(0.1f));
    return sample;
}

// The grain follows a body's longest axis. A plane is laid with boards.
KERNEL_INLINE SolidSample wood_sample(const PatternContext *ctx, SolidPoint at, Mask active) {
    const Bond boards = {.length = 64, .breadth = 8, .irregularity = 1};
    Paving paving = {box_edges(ctx), .resolved = real_splat(1)};
    if (mask_any(ctx->is_plane & active))
        lay_paving(ctx, boards, ctx->is_plane, &at, &paving);
    Real3 half = ctx->half;
    Mask y = mask_and_not(real_less(real_max(half.x, half.z), half.y) | ctx->is_axial,
                          ctx->is_plane),
         z = mask_and_not(real_less(half.x, half.z), y | ctx->is_plane);
    Timber timber = timber_at(&at, y, z, ctx->is_plane, active);
    Real end = real_abs(along_grain(ctx->normal, y, z).x);
    end *= end * end;
    SolidSample sample = timber_sample(&timber, 1 - 0.6f * end);
    sample.slope = along_grain(sample.slope, y, z);
    // End grain soaks up the finish, so it is darker and duller.
    sample.second += 0.25f * end;
    sample.roughness += end;
    if (mask_any(ctx->is_box & active)) {
        Noise dents = fibre_noise(&timber, 0.3f, 0.5f, 5);
        dents.gradient = real3_scale(along_grain(dents.gradient, y, z), real_splat(0.5f));
        Real scale = real_where(ctx->is_box, real_minf(0.15f * real3_min_component(half), 0.6f));
        Real worn = wear_edges(&sample, &paving, &at, &dents, 0.2f * scale, 1.3f * scale);
        sample.second -= 0.25f * worn;
        sample.roughness += worn;
    }
    if (mask_any(ctx->is_plane & active)) {
        Real gap = joint_coverage(&paving, &at, boards, real_splat(0.08f), 0.08f);
        Real3 rim =
            real3_scale(edge_coverage(&paving.edges, &at, real_splat(0.16f), real_splat(0.1f)),
                        -0.2f * paving.resolved);
        SolidSample laid = sample;
        // A floor is sanded, so its grain is fainter.
        laid.second = 0.65f * sample.second * paving.interior + 0.42f * paving.tone;
        laid.shade = sample.shade * paving.interior - 0.65f * gap;
        laid.warmth = sample.warmth * paving.interior + 0.05f * paving.hue;
        laid.roughness += 0.4f * paving.hue + 3 * gap;
        // No board lies quite level.
        laid.slope = real3_add(real3_scale(sample.slope, real_splat(0.35f)),
                               real3_mul(rim, paving.edges.direction));
        laid.slope.z += 0.008f * paving.hue;
        SELECT_FIELDS(ctx->is_plane, &laid, &sample);
    }
    return sample;
}
