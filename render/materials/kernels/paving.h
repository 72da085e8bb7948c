// Boards, bricks and slabs laid in rows, and the worn edges that they share with boxes.
#pragma once

#include "render/materials/kernels/solid_noise.h"

// In units of the pattern's size. On a plane, both lengths must be powers of two.
typedef struct {
    float length, breadth; // of one piece, on average
    float stagger;         // each row's shift, in pieces
    float irregularity;    // 0 to 1: of that shift, and of the lengths
} Bond;

// The nearest edge along each axis, of a box or of a piece.
typedef struct {
    Real3 distance;
    Real3 direction; // 1 or -1
} Edges;

typedef struct {
    Edges edges;
    Real interior;  // 1 within a piece; 0 where the filter spans several, and off the paving
    Real resolved;  // 1 while the filter is narrower than a row
    Real tone, hue; // the piece's own, from -1 to 1, times `interior`
} Paving;

// Joints are sharp lines, which would crawl if their filter were only a pixel wide.
#define EDGE_FILTER 1.25f

#define NO_EDGE 1e9f

KERNEL_INLINE Edges box_edges(const PatternContext *ctx) {
    Real one = real_splat(1), none = real_splat(NO_EDGE);
    Real3 p = ctx->point, distance = real3_sub(ctx->half, real3_abs(p));
    return (Edges){
        {real_select(mask_and_not(ctx->is_box, ctx->is_flat[0]), distance.x, none),
         real_select(mask_and_not(ctx->is_box, ctx->is_flat[1]), distance.y, none),
         real_select(mask_and_not(ctx->is_box, ctx->is_flat[2]), distance.z, none)},
        {real_with_sign_of(one, p.x), real_with_sign_of(one, p.y), real_with_sign_of(one, p.z)}};
}

// The two axes along a face of a box. `y` is upright on its sides.
KERNEL_INLINE Real2 face_coordinates(Real3 a, Mask on_x, Mask on_y) {
    return (Real2){real_select(on_x, a.z, a.x), real_select(on_y, a.z, a.y)};
}

// The reverse of face_coordinates, with `across` along the normal.
KERNEL_INLINE Real3 from_face(Real u, Real v, Real across, Mask on_x, Mask on_y) {
    return (Real3){real_select(on_x, across, u), real_select(on_y, across, v),
                   real_select(on_x, u, real_select(on_y, v, across))};
}

// Lays the `paved` lanes, which are on planes and boxes. Their points become relative to their
// piece's centre, and each piece gets its own seed. The other lanes keep what `paving` holds.
KERNEL_FUNCTION void lay_paving(const PatternContext *ctx, Bond bond, Mask paved, SolidPoint *at,
                                Paving *paving) {
    Mask on_x = ctx->is_flat[0], on_y = ctx->is_flat[1];
    Real2 p = face_coordinates(real3_add(at->point, real3_where(ctx->is_box, ctx->half)), on_x,
                               on_y),
          width = face_coordinates(at->filter_width, on_x, on_y);
    Real row = real_floor(p.y * (1 / bond.breadth)), v = p.y - (row + 0.5f) * bond.breadth;
    // Pieces come in pairs, which are split unevenly.
    uint32_t last = UINT32_MAX >> __builtin_clz((uint32_t)(SOLID_PERIOD / 4.f / bond.length));
    Uints bits = scramble_bits(at->seed +
                               ((Uints)ints_from_real(row) & (SOLID_PERIOD / 8 - 1)) * 0x8da6b343U);
    Real along = p.x * (0.5f / bond.length) + 0.5f * bond.stagger * row +
                 bond.irregularity * unit_from_byte(bits, 0);
    Real pair = real_floor(along);
    along -= pair;
    bits = scramble_bits(bits + ((Uints)ints_from_real(pair) & last) * 0xd8163841U);
    Real split = 0.5f + 0.44f * bond.irregularity * (unit_from_byte(bits, 0) - 0.5f);
    Mask is_first = real_less(along, split);
    bits =
        scramble_bits(bits + (Uints)ints_select(is_first, ints_splat(0), ints_splat(0x632be5ab)));
    Real half_length = bond.length * real_select(is_first, split, 1 - split),
         u = 2 * bond.length * real_select(is_first, along, along - split) - half_length;
    Real2 distance = {half_length - real_abs(u), 0.5f * bond.breadth - real_abs(v)};
    Real one = real_splat(1), zero = real_splat(0);
    Real resolved = real_clamp(
        2 - 2 * real_max(width.x * (1 / bond.length), width.y * (1 / bond.breadth)), 0, 1);
    Real interior = resolved * real_minf(2 * real_min(distance.x / real_maxf(width.x, 1e-6f),
                                                      distance.y / real_maxf(width.y, 1e-6f)),
                                         1);
    Paving laid = {
        {from_face(distance.x, distance.y, real_splat(NO_EDGE), on_x, on_y),
         from_face(real_with_sign_of(one, u), real_with_sign_of(one, v), zero, on_x, on_y)},
        interior,
        resolved,
        interior * (unit_from_byte(bits, 0) + unit_from_byte(bits, 1) - 1),
        interior * (2 * unit_from_byte(bits, 2) - 1)};
    SELECT_FIELDS(paved, &laid, paving);
    at->point = real3_select(paved, from_face(u, v, zero, on_x, on_y), at->point);
    at->seed = (Uints)ints_select(paved, (Ints)bits, (Ints)at->seed);
}

// The share of the filter that is within `reach` of an edge, along each axis.
KERNEL_INLINE Real3 edge_coverage(const Edges *edges, const SolidPoint *at, Real reach, Real blur) {
    Real3 width =
        real3_add_scaled(real3_from_real(blur), at->filter_width, real_splat(EDGE_FILTER));
    return (Real3){band_coverage(edges->distance.x, reach, width.x),
                   band_coverage(edges->distance.y, reach, width.y),
                   band_coverage(edges->distance.z, reach, width.z)};
}

// The coverage of the joints between pieces, which are `radius` to each side of their edges.
KERNEL_INLINE Real joint_coverage(const Paving *paving, const SolidPoint *at, Bond bond,
                                  Real radius, float mean_radius) {
    Real3 joints = edge_coverage(&paving->edges, at, radius, real_splat(0.3f * mean_radius));
    Real mean =
        real_splat(1 - (1 - 2 * mean_radius / bond.length) * (1 - 2 * mean_radius / bond.breadth));
    return real_lerp(mean, 1 - (1 - joints.x) * (1 - joints.y) * (1 - joints.z), paving->resolved);
}

// Chamfers the edges to a width that follows `damage`, so that they are chipped in places. That
// field is solid, so a chip shows on both faces. Returns the share that is worn.
KERNEL_INLINE Real wear_edges(SolidSample *sample, const Paving *paving, const SolidPoint *at,
                              const Noise *damage, Real least, Real most) {
    Real depth = real_clamp(damage->value, 0, 1), reach = least + most * depth;
    Real3 worn =
        real3_scale(edge_coverage(&paving->edges, at, reach, 0.25f * reach), paving->resolved);
    Real share = real3_max_component(worn);
    Real3 facets = real3_scale(damage->gradient, share * most * real_minf(8 * depth, 1));
    sample->slope =
        real3_add_scaled(sample->slope, real3_add(real3_mul(worn, paving->edges.direction), facets),
                         real_splat(-0.6f));
    return share;
}
