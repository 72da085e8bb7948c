// A packet of paths: how they leave a surface, and the light that they gather on the way.
#pragma once

#include "render/integrators/kernels/highlight.h"

// A path that carries less than this share of its light may be ended, and the rest count for more.
#define SURE_SHARE 0.1f

enum {
    AFTER_MATTE = 1,
    AFTER_ROUGH = 2,
    PAST_LAMPS = 4, // add_highlights has stood for this flight, as far as lamps go
};

// Every member is one Real or the like.
typedef struct {
    Real3 weight, gathered; // both in terms of the sample's signal
    Real share;             // how much that signal counts in the picture
    Real density;           // of the last direction, if light sampling could have found it too
    Real width;             // of the ray's cone, m
    Ints time_series;       // AFTER_MATTE and the like
    Ints sample;            // its index in the wave
    Words turn;
} Paths;

// Paths that have hit something.
typedef struct {
    Paths paths;
    Rays rays;
    Real distance;
    Ints body;
} Arrivals;

// The random numbers that nearly every packet needs are made ahead; see launch_all.
typedef struct {
    Words turn;
    Real2 light, bounce;
} Rolls;

KERNEL_INLINE Real3 over_albedo(Real3 light, Real3 albedo) {
    albedo = real3_max(albedo, real3_of(1e-6f));
    return (Real3){light.x / albedo.x, light.y / albedo.y, light.z / albedo.z};
}

// Sends the paths on from a surface. Returns those that took a lobe other than the matte one.
KERNEL_INLINE Mask rebound_paths(const Lit *lit, const Rolls *rolls, Paths *paths, Flight *onward) {
    const Scatterer *s = lit->scatterer;
    const Spots *spots = lit->spots;
    const ResolvedSettings *plan = &lit->stage->render_scene->plan;
    Real2 choice = {real_all(0), real_all(0)};
    if (mask_any(s->glossy))
        choice = roll(lit->dice, USE_CHOICE, lit->bounce);
    Rebound rebound = rebound_from(s, rolls->bounce, choice);
    Real3 direction = out_of_axes(&s->axes, rebound.direction);
    Mask through = rebound.glass & real_less(rebound.direction.z, real_all(0));
    if (mask_any(through & spots->sheet))
        direction = real3_select(
            through & spots->sheet,
            refracted(real3_scale(direction, real_all(-1)), s->axes.z, 1 / s->eta), direction);
    // From a softened edge a ray may point into the body. Folding it out again loses no light.
    Real rise = real3_dot(direction, spots->normal);
    direction = real3_add_scaled(
        direction, spots->normal,
        real_where(mask_without(real_less(rise, real_all(0)), through), -2 * rise));
    Mask gloss = mask_without(lit->active, rebound.matte);
    if (lit->bounce > 0) {
        rebound.weight =
            real3_select(gloss, rebound.weight, real3_mul(rebound.weight, s->matte_albedo));
    } else {
        paths->share = real3_greatest(real3_select(gloss, s->gloss_albedo, s->matte_albedo));
        if (mask_any(gloss))
            rebound.weight =
                real3_select(gloss, over_albedo(rebound.weight, s->gloss_albedo), rebound.weight);
    }
    paths->weight = real3_mul(paths->weight, rebound.weight);
    Real density =
        real_select(rebound.matte, s->matte_chance * matte_cosine(s, direction) * (1 / FLOAT_PI),
                    rebound.density);
    if (mask_any(s->glassy)) {
        Mask inward = s->glassy & (through ^ spots->inside);
        density = real_select(mask_without(rebound.glass, lit->glass_answers), paths->density,
                              real_select(inward, real_all(0), density));
    }
    paths->density = density;
    Mask rough = rebound.matte;
    if (mask_any(gloss))
        rough |= mask_without(real_less(real_all(ROUGH_ALPHA), s->alpha),
                              rebound.glass | rebound.mirror);
    paths->time_series |= ints_select(rebound.matte, ints_all(AFTER_MATTE), ints_all(0)) |
                          ints_select(rough, ints_all(AFTER_ROUGH), ints_all(0));

    Real strength = real3_greatest(paths->weight);
    Mask goes = lit->active & real_positive(strength);
    if (lit->bounce == plan->depth)
        goes = mask_without(goes, rebound.mirror);
    Real chance = strength * paths->share * (1 / SURE_SHARE);
    Mask doubtful = goes & real_less(chance, real_all(1)) & mask_if(lit->bounce > 0);
    if (mask_any(doubtful)) {
        goes = mask_without(
            goes, doubtful & real_at_most(chance, roll(lit->dice, USE_SURVIVAL, lit->bounce).x));
        paths->weight =
            real3_select(doubtful, real3_scale(paths->weight, 1 / chance), paths->weight);
    }
    *onward = (Flight){{clear_of(spots, through), real3_unit(direction), lit->from.time},
                       hits_within(real_all(REAL_FAR), goes)};
    return gloss;
}

KERNEL_INLINE Lit lit_at(const FrameScene *stage, const Spots *spots, const Scatterer *scatterer,
                         const Paths *paths, Real time, int bounce, Mask active) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Mask answered = real_positive(paths->density) & mask_if(!plan->caustics);
    return (Lit){{clear_of(spots, mask_none()), spots->normal, time},
                 {paths->turn, plan->seed},
                 active,
                 mask_without(active, answered),
                 bounce,
                 stage,
                 spots,
                 scatterer};
}

KERNEL_INLINE void gather(Paths *paths, Mask mask, Real3 light) {
    paths->gathered = real3_select(
        mask, real3_add(paths->gathered, real3_mul(paths->weight, light)), paths->gathered);
}

KERNEL_INLINE void gather_glow(const FrameScene *stage, const Arrivals *arrivals,
                               const Spots *spots, Mask active, Paths *paths) {
    Mask glows = active & real_positive(spots->looks.emission);
    if (!mask_any(glows))
        return;
    Real credit = real_all(1);
    if (stage->glowing_count) {
        Real distance = arrivals->distance;
        if (mask_any(spots->outfit.sundry))
            distance =
                real_select(spots->outfit.sundry,
                            distance_to(&spots->placed, SHAPE_BOX, &arrivals->rays), distance);
        credit = credit_for(paths->density, glow_density(stage, &spots->placed, &spots->outfit,
                                                         arrivals->rays.origin, distance, glows));
    }
    gather(paths, glows, real3_scale(spots_glow(spots), credit));
}

KERNEL_INLINE void gather_sky(const Heavens *heavens, Real3 direction, Mask missed, Paths *paths) {
    Mask seen = mask_without(missed, ints_have(paths->time_series, AFTER_MATTE)) &
                mask_if(heavens->has_backdrop || heavens->clouds > 0);
    if (mask_any(seen))
        gather(paths, seen, sky_seen(heavens, direction, seen));
    missed = mask_without(missed, seen);
    if (!heavens->map.lots.holders.count) {
        gather(paths, missed, sky_light(heavens, direction, missed));
        return;
    }
    Real2 place = map_place(heavens, direction);
    gather(paths, missed,
           real3_scale(map_value(heavens, place, missed),
                       credit_for(paths->density, map_density(heavens, place, missed))));
}

// Adds the light that the onward rays met before any body.
KERNEL_INLINE void settle_flight(const FrameScene *stage, const Flight *flight, Paths *paths) {
    const Heavens *heavens = &stage->render_scene->heavens;
    Mask flew = flight->hits.searching, found = hits_found(&flight->hits),
         missed = mask_without(flew, found);
    for (const Lamp *lamp = stage->lamps.items; lamp < stage->lamps.items + stage->lamps.count;
         lamp++)
        if (lamp->size > 0)
            gather(paths, mask_without(flew, ints_have(paths->time_series, PAST_LAMPS)),
                   lamp_met(lamp, &flight->rays, flight->hits.distance, paths->density));
    paths->time_series &= ~PAST_LAMPS;
    if (mask_any(missed))
        gather_sky(heavens, flight->rays.direction, missed, paths);
    Mask hazy = mask_without(found, ints_have(paths->time_series, AFTER_MATTE)) &
                mask_if(stage->haze.per_metre > 0);
    if (mask_any(hazy)) {
        Real clarity = haze_clarity(&stage->haze, flight->hits.distance,
                                    outfit_of(stage, flight->hits.body, hazy).endless);
        gather(paths, hazy, real3_scale(haze_color(heavens, flight->rays.direction), 1 - clarity));
        paths->weight = real3_select(hazy, real3_scale(paths->weight, clarity), paths->weight);
    }
}
