// Light sampling in path mode: what reaches a surface straight from lamps, glowing bodies and the
// environment map. A sky with no map is smooth, and is left to the bounces.
#pragma once

#include "render/accel/kernels/trace_grid.h"
#include "render/accel/kernels/trace_stream.h"
#include "render/integrators/kernels/bsdf.h"
#include "render/integrators/kernels/emitter_sampling.h"
#include "render/integrators/kernels/glass_shadow.h"

// A surface that is being lit.
typedef struct {
    Rays from; // clear of the surface; the directions are not used
    Dice dice;
    Mask active;
    // Elsewhere an earlier shadow ray, going straight through, has stood for the glass lobe.
    Mask glass_answers;
    int bounce;
    const FrameScene *stage;
    const Spots *spots;
    const Scatterer *scatterer;
} Lit;

// One beam, kept from among several by its share of their light, so that one shadow ray serves all.
typedef struct {
    Real3 direction;
    Real reach;
    Response response;
    Real own, total; // the strengths of that beam and of all
    Real luck;       // from 0 to 1; each choice leaves it so again
    Mask passes_planes;
} Reservoir;

KERNEL_INLINE Real strength_of(const Lit *lit, const Response *response) {
    return real3_dot(response->matte, lit->scatterer->matte_albedo) + real3_sum(response->gloss);
}

// Glass sends light only to what is outside it. `shines` gets the lanes that gain anything.
KERNEL_INLINE Response response_to(const Lit *lit, const Beam *beam, Mask *shines) {
    Mask front = real_positive(real3_dot(beam->direction, lit->spots->normal));
    Mask outward = front ^ lit->spots->inside, glassy = lit->scatterer->glassy;
    Response response = respond(lit->scatterer, beam, lit->glass_answers & outward);
    *shines = lit->active & beam->shines & (mask_without(front, glassy) | (glassy & outward)) &
              real_positive(real3_sum(response.matte) + real3_sum(response.gloss));
    return response;
}

KERNEL_INLINE Rays shadow_rays(const Lit *lit, Real3 direction) {
    Rays rays = {lit->from.origin, direction, lit->from.time};
    if (mask_any(lit->scatterer->glassy))
        rays.origin =
            clear_of(lit->spots, real_less(real3_dot(direction, lit->spots->normal), real_all(0)));
    return rays;
}

KERNEL_FUNCTION void reservoir_offer(Reservoir *reservoir, const Lit *lit, const Beam *beam,
                                     bool passes_planes) {
    Mask shines;
    Response response = response_to(lit, beam, &shines);
    if (!mask_any(shines))
        return;
    // A black surface still needs its light known, for its neighbours' sake.
    Real strength = strength_of(lit, &response) + 1e-3f * real3_sum(response.matte);
    reservoir->total = real_select(shines, reservoir->total + strength, reservoir->total);
    Real chance = strength / reservoir->total, luck = reservoir->luck;
    Mask kept = shines & real_less(luck, chance);
    luck = real_below(real_select(kept, luck / chance, (luck - chance) / (1 - chance)), 0.999999f);
    reservoir->luck = real_select(shines, luck, reservoir->luck);
    reservoir->direction = real3_select(kept, beam->direction, reservoir->direction);
    reservoir->reach = real_select(kept, beam->reach, reservoir->reach);
    reservoir->response.matte = real3_select(kept, response.matte, reservoir->response.matte);
    reservoir->response.gloss = real3_select(kept, response.gloss, reservoir->response.gloss);
    reservoir->own = real_select(kept, strength, reservoir->own);
    reservoir->passes_planes = passes_planes ? reservoir->passes_planes | kept
                                             : mask_without(reservoir->passes_planes, kept);
}

KERNEL_INLINE bool has_other_lights(const FrameScene *stage) {
    return stage->glowing_count || stage->render_scene->heavens.map.lots.holders.count;
}

KERNEL_INLINE void offer_other_lights(Reservoir *reservoir, const Lit *lit, Real2 random) {
    const FrameScene *stage = lit->stage;
    const Heavens *heavens = &stage->render_scene->heavens;
    Words lot = roll_bits(lit->dice, USE_LOT, lit->bounce);
    int candidates = glow_candidates(stage);
    for (int k = 0; k < candidates; k++) {
        Words own = lot + (uint32_t)(((uint64_t)k << 32) / (uint64_t)candidates);
        Beam beam =
            beam_from_glow(stage, &lit->from, lit->spots->placed.body, own, random, lit->active);
        reservoir_offer(reservoir, lit, &beam, false);
    }
    if (heavens->map.lots.holders.count) {
        Beam beam = beam_from_map(heavens, lot, random, lit->active);
        reservoir_offer(reservoir, lit, &beam, false);
    }
}

// Shadow rays from what the camera sees toward one lamp stay together, so they go at once.
KERNEL_INLINE void add_lamp_now(const Lit *lit, const Lamp *lamp, const Beam *beam, Response *sum) {
    Mask shines;
    Response response = response_to(lit, beam, &shines);
    if (!mask_any(shines))
        return;
    Rays rays = shadow_rays(lit, beam->direction);
    Real3 passed = trace_to_lamp(lit->stage, lamp, &rays, beam->reach, &shines);
    sum->matte =
        real3_select(shines, real3_add(sum->matte, real3_mul(response.matte, passed)), sum->matte);
    sum->gloss =
        real3_select(shines, real3_add(sum->gloss, real3_mul(response.gloss, passed)), sum->gloss);
}

// One shadow ray for each lane, and what arrives if it meets no body but planes.
typedef struct {
    Flight *flight;
    Response *response;
} Shadow;

KERNEL_INLINE Reservoir reservoir_for(const Lit *lit, size_t offers) {
    return (Reservoir){.direction = lit->spots->normal,
                       .luck =
                           offers > 1 ? roll(lit->dice, USE_SURVIVAL, lit->bounce).y : real_all(0)};
}

KERNEL_INLINE void cast_shadow(const Lit *lit, const Reservoir *reservoir, Shadow shadow) {
    Mask chosen = real_positive(reservoir->own);
    Flight *flight = shadow.flight;
    *flight =
        (Flight){shadow_rays(lit, reservoir->direction), hits_within(reservoir->reach, chosen)};
    try_planes(lit->stage, &lit->stage->solid, &flight->rays, FIND_ANY, &flight->hits);
    flight->hits.searching |= chosen & reservoir->passes_planes;
    Real scale = reservoir->total / reservoir->own;
    *shadow.response = (Response){real3_scale(reservoir->response.matte, scale),
                                  real3_scale(reservoir->response.gloss, scale)};
}

// For the camera's rays. Every lamp gets a shadow ray.
KERNEL_INLINE Response light_from_all_lamps(const Lit *lit, Real2 random) {
    const Lamps *lamps = &lit->stage->lamps;
    Response sum = {real3_of(0), real3_of(0)};
    for (const Lamp *lamp = lamps->items; lamp < lamps->items + lamps->count; lamp++) {
        Beam beam = beam_from_lamp(lamp, lit->from.origin, random);
        add_lamp_now(lit, lamp, &beam, &sum);
    }
    return sum;
}

KERNEL_INLINE void sample_lamps(const Lit *lit, Real2 random, Shadow shadow) {
    const Lamps *lamps = &lit->stage->lamps;
    Reservoir reservoir = reservoir_for(lit, lamps->count);
    for (const Lamp *lamp = lamps->items; lamp < lamps->items + lamps->count; lamp++) {
        Beam beam = beam_from_lamp(lamp, lit->from.origin, random);
        reservoir_offer(&reservoir, lit, &beam, lamp->passes_planes);
    }
    cast_shadow(lit, &reservoir, shadow);
}

// These have a shadow ray of their own, or indoors a sun that cannot get in would take it.
KERNEL_FUNCTION void sample_other_lights(const Lit *lit, Real2 random, Shadow shadow) {
    Reservoir reservoir = reservoir_for(lit, 2);
    offer_other_lights(&reservoir, lit, random);
    cast_shadow(lit, &reservoir, shadow);
}
