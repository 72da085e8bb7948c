// A lamp's reflection in a polished surface is far brighter than what is round it, and smoothing
// would smear it. So the denoiser gets it apart, as if it were a glow, and treats it as an edge.
#pragma once

#include "render/integrators/kernels/direct_lighting.h"
#include "render/integrators/kernels/first_hit.h"

KERNEL_INLINE Mask holds_highlights(const Scatterer *scatterer) {
    if (!mask_any(scatterer->glossy))
        return mask_none();
    return mask_without(scatterer->glossy, scatterer->glassy) &
           real_positive(scatterer->facet_chance) &
           real_less(scatterer->alpha, real_all(ROUGH_ALPHA));
}

// One rare, bright path would leave a speck that no filter can hide.
KERNEL_INLINE Real3 without_firefly(Real3 light, Real3 albedo, float brightest) {
    Real shown = real3_greatest(real3_mul(light, real3_max(albedo, real3_of(0.02f))));
    return real3_scale(light, brightest / real_above(shown, brightest));
}

// `sampled` is the share that light sampling found. The rest takes one ray off the facets.
KERNEL_FUNCTION void add_highlights(const Lit *lit, Real3 sampled, Real2 random, Mask polished,
                                    Sight *sight) {
    const FrameScene *stage = lit->stage;
    const Scatterer *s = lit->scatterer;
    Rebound rebound = {.density = real_all(0)};
    rebound_from_facets(s, random, polished, &rebound);
    Rays rays = {lit->from.origin, real3_unit(out_of_axes(&s->axes, rebound.direction)),
                 lit->from.time};
    Real3 met = real3_of(0);
    for (const Lamp *lamp = stage->lamps.items; lamp < stage->lamps.items + stage->lamps.count;
         lamp++) {
        if (lamp->size == 0)
            continue;
        Real3 light = lamp_met(lamp, &rays, real_all(REAL_FAR), rebound.density);
        Mask shines = polished & real_positive(real3_sum(light));
        if (!mask_any(shines))
            continue;
        Real reach = lamp_reach(lamp, &rays);
        shines = trace_clear(stage, &rays, shines, reach, lamp->passes_planes);
        if (!stage->glass.is_empty)
            light = real3_mul(light, through_glass(stage, &rays, reach, shines));
        met = real3_add(met, real3_where(shines, light));
    }
    Real3 light = real3_add_scaled(sampled, real3_mul(met, rebound.weight), s->facet_chance);
    Real clarity = real3_sum(sight->gloss) / real3_sum(s->gloss_albedo);
    light = without_firefly(real3_scale(light, clarity), real3_of(1),
                            4 * stage->render_scene->plan.brightest);
    sight->glow = real3_select(polished, real3_add(sight->glow, light), sight->glow);
}
