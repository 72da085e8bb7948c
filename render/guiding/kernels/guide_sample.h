// Samples the path guide's mixture of quads and the cosine lobe, and evaluates its pdf.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/guiding/path_guide.h"

// Against the cosine lobe's 1. It bounds the waste where something hides a quad.
#define MAX_QUAD_ODDS 2.0f

// This share of a quad's samples goes to a copy that is so many times as wide. Bright directions
// that the fit just missed would otherwise be fireflies.
#define HALO_SHARE 0.2f
#define HALO_SIZE 1.6f

// So that rounding does not put a sample outside the region that it was drawn from.
#define EDGE_MARGIN 0.9999f

// A GuideQuad in lanes.
typedef struct {
    Real3 centre, normal, edges[2], duals[2];
    Real area, strength;
} QuadLanes;

KERNEL_INLINE QuadLanes quad_broadcast(const GuideQuad *quad) {
    return (QuadLanes){real3_from_float3(quad->centre),
                       real3_from_float3(quad->normal),
                       {real3_from_float3(quad->edges[0]), real3_from_float3(quad->edges[1])},
                       {real3_from_float3(quad->duals[0]), real3_from_float3(quad->duals[1])},
                       real_splat(quad->area),
                       real_splat(quad->strength)};
}

// The odds of aiming at the quad from a surface, from a smooth estimate of its form factor.
KERNEL_INLINE Real quad_odds(const QuadLanes *quad, Real3 point, Real3 normal) {
    Real3 offset = real3_sub(quad->centre, point);
    Real front = -real3_dot(offset, quad->normal), height = real3_dot(offset, normal);
    Real reach =
        real_abs(real3_dot(quad->edges[0], normal)) + real_abs(real3_dot(quad->edges[1], normal));
    Real top = height + reach, disc = quad->area * (1 / FLOAT_PI);
    height = real_select(real_less(height, reach), top * top / (4 * reach), height);
    Real inverse = 1 / (real3_dot(offset, offset) + disc);
    Real odds = quad->strength * (disc * inverse) * (front * height * inverse);
    return real_where(real_positive(front) & real_positive(top) & real_positive(odds),
                      odds / (1 + odds * (1 / MAX_QUAD_ODDS)));
}

// Per steradian, of a point on the quad or its halo. `point` must be in front of it.
KERNEL_INLINE Real quad_pdf(const QuadLanes *quad, Real3 point, Real3 direction) {
    Real3 offset = real3_sub(point, quad->centre);
    Real secant = -1 / real3_dot(direction, quad->normal),
         distance = real3_dot(offset, quad->normal) * secant;
    offset = real3_add_scaled(offset, direction, distance);
    Real extent = real_max(real_abs(real3_dot(offset, quad->duals[0])),
                           real_abs(real3_dot(offset, quad->duals[1])));
    Real density = HALO_SHARE / (HALO_SIZE * HALO_SIZE) +
                   real_where(real_less(extent, real_splat(1)), real_splat(1 - HALO_SHARE));
    return real_where(real_positive(distance) & real_less(extent, real_splat(HALO_SIZE)),
                      density * distance * distance * secant / quad->area);
}

// The mixture at a shading point.
typedef struct {
    Real odds[MAX_GUIDE_QUADS];
    Real total; // with the cosine lobe's
} GuideMixture;

KERNEL_INLINE void guide_mixture_at(const PathGuide *guide, Real3 point, Real3 normal,
                                    GuideMixture *mixture) {
    mixture->total = real_splat(1);
    for (int k = 0; k < guide->count; k++) {
        QuadLanes quad = quad_broadcast(&guide->quads[k]);
        mixture->odds[k] = quad_odds(&quad, point, normal);
        mixture->total += mixture->odds[k];
    }
}

// Returns the lanes that chose a quad, and sets their directions. The others are to sample the
// cosine lobe with `u`, which is rescaled so that it stays stratified.
KERNEL_INLINE Mask guide_sample(const PathGuide *guide, const GuideMixture *mixture, Real3 point,
                                Real2 *u, Real3 *direction) {
    Real position = u->x * mixture->total, start = real_splat(1), along = real_splat(0),
         odds = real_splat(1);
    Real3 centre = real3_splat(0), edges[2] = {centre, centre};
    Mask aimed = real_less_equal(start, position);
    for (int k = 0; k < guide->count; k++) {
        const GuideQuad *quad = &guide->quads[k];
        Mask reached = real_less_equal(start, position) & real_positive(mixture->odds[k]);
        centre = real3_select(reached, real3_from_float3(quad->centre), centre);
        edges[0] = real3_select(reached, real3_from_float3(quad->edges[0]), edges[0]);
        edges[1] = real3_select(reached, real3_from_float3(quad->edges[1]), edges[1]);
        along = real_select(reached, position - start, along);
        odds = real_select(reached, mixture->odds[k], odds);
        start += mixture->odds[k];
    }
    along = real_minf(along / odds, 1);
    Mask in_halo = real_less(along, real_splat(HALO_SHARE));
    along = real_select(in_halo, along * (1 / HALO_SHARE),
                        (along - HALO_SHARE) * (1 / (1 - HALO_SHARE)));
    Real size = EDGE_MARGIN * real_select(in_halo, real_splat(HALO_SIZE), real_splat(1));
    Real3 offset = real3_add_scaled(real3_sub(centre, point), edges[0], size * (2 * along - 1));
    *direction = real3_normalize(real3_add_scaled(offset, edges[1], size * (2 * u->y - 1)));
    u->x = real_select(aimed, u->x, position);
    return aimed;
}

// The cosine lobe's pdf, which is given, over the mixture's.
KERNEL_INLINE Real guide_weight(const PathGuide *guide, const GuideMixture *mixture, Real3 point,
                                Real3 direction, Real cosine_pdf) {
    Real sum = cosine_pdf;
    for (int k = 0; k < guide->count; k++) {
        QuadLanes quad = quad_broadcast(&guide->quads[k]);
        sum += real_where(real_positive(mixture->odds[k]),
                          mixture->odds[k] * quad_pdf(&quad, point, direction));
    }
    return real_where(real_positive(cosine_pdf), cosine_pdf * mixture->total / sum);
}
