// The shadow of glass, unless render.caustics asks for the true one.
//
// A path finds the sun through glass so rarely that the true shadow takes thousands of samples.
// Instead the shadow ray goes straight through, and loses what each surface reflects and absorbs.
// For a pane that is almost exact. A ball also gathers the light toward its axis, as a thin lens
// would.
#pragma once

#include "render/integrators/kernels/microfacet.h"
#include "render/integrators/kernels/surface_interaction.h"

enum { MAX_GLASS_SURFACES = 16 };

// How much brighter it is behind a glass ball, where `offset` is from its centre.
KERNEL_INLINE Real lens_gain(Real3 offset, Real3 toward_light, Real radius, Real ior) {
    Real behind = -real3_dot(offset, toward_light) / radius;
    Real aside = real3_dot(offset, offset) / (radius * radius) - behind * behind; // squared
    Real narrowing = 1 - behind * 2 * (ior - 1) / ior;
    Real spot = 0.8f * narrowing * narrowing + 0.2f * (ior - 1) / ior + 0.1f; // its radius, squared
    Real out = aside / spot;
    return real_lerp(real_all(1), 0.25f + 0.5f / (spot * (1 + out * out)),
                     real_below(4 * (ior - 1), 1));
}

// The share of the light that passes the glass within each ray's reach.
KERNEL_FUNCTION Real3 through_glass(const FrameScene *stage, const Rays *shadow, Real reach,
                                    Mask active) {
    Real3 passed = real3_of(1);
    Rays rays = *shadow;
    for (int surfaces = 0; mask_any(active); surfaces++) {
        Hits hits = hits_within(reach, active);
        trace_troupe(stage, &stage->glass, &rays, &hits);
        active = hits_found(&hits);
        if (!mask_any(active))
            break;
        if (stage->render_scene->plan.caustics || surfaces == MAX_GLASS_SURFACES)
            return real3_select(active, real3_of(0), passed);
        Spots spots;
        find_spots(stage, &rays, hits.distance, hits.body, active, real_all(0), &spots);
        const Looks *looks = &spots.looks;
        Real clear = (1 - looks->reflect) * (1 - looks->metallic) * looks->transmission *
                     (1 - glass_reflectance(-real3_dot(rays.direction, spots.normal), looks->ior));
        Real gain = lens_gain(real3_sub(shadow->origin, spots.placed.centre), rays.direction,
                              spots.placed.half.x, looks->ior);
        clear = real_select(mask_without(spots.outfit.round, spots.inside), clear * gain, clear);
        passed = real3_select(
            active, real3_scale(real3_mul(passed, real3_root(spots.color)), clear), passed);
        rays.origin = clear_of(&spots, mask_all());
        reach -= hits.distance;
    }
    return real3_min(passed, real3_of(4));
}
