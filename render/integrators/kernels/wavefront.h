// The path integrator. A wave of paths advances one bounce at a time: each is shaded, then all
// their rays are traced together, and those that hit something are packed into full packets again.
#pragma once

#include "render/integrators/kernels/path_state.h"

// Patterns are averaged over a cone this wide after a rough bounce, rad.
#define ROUGH_SPREAD 0.05f

enum { ARRIVAL_FIELDS = sizeof(Arrivals) / sizeof(Real) };

typedef struct {
    Sight sight;
    Real3 signals[SIGNALS];
    Real3 gloss_albedo; // without the haze
    Mask went_gloss;    // so its bounced light belongs to that signal
} Samples;

typedef enum { FROM_LAMPS, FROM_OTHER_LIGHTS, SOURCES } Source;

typedef struct {
    const FrameScene *stage;
    int packets;
    Samples samples[WAVE_PACKETS];
    Paths paths[WAVE_PACKETS];
    Rolls rolls[WAVE_PACKETS];
    Flight onward[WAVE_PACKETS], shadows[SOURCES][WAVE_PACKETS];
    Response unless_shadowed[SOURCES][WAVE_PACKETS];
    Mask alive[WAVE_PACKETS];
    float bounced[3][WAVE_RAYS]; // what each sample's path gathered
    float arrivals[ARRIVAL_FIELDS][WAVE_RAYS + LANES];
    Traffic traffic;
} Wave;

// Whether that source has shadow rays in the wave at this bounce.
KERNEL_INLINE bool casts_shadows(const FrameScene *stage, Source source, int bounce) {
    return source == FROM_LAMPS ? bounce > 0 && stage->lamps.count : has_other_lights(stage);
}

KERNEL_INLINE Shadow shadow_in(Wave *wave, Source source, int packet) {
    return (Shadow){&wave->shadows[source][packet], &wave->unless_shadowed[source][packet]};
}

KERNEL_INLINE void leave_idle(Wave *wave, int packet, int bounce) {
    wave->onward[packet] = (Flight){.hits = hits_within(real_all(0), mask_none())};
    for (Source source = 0; source < SOURCES; source++)
        if (casts_shadows(wave->stage, source, bounce))
            wave->shadows[source][packet] = wave->onward[packet];
    wave->alive[packet] = mask_none();
}

// Starts one packet of the wave from the camera.
KERNEL_FUNCTION void wave_start(Wave *wave, int packet, const Launch *launch) {
    const Rays *rays = &launch->rays;
    Samples *samples = &wave->samples[packet];
    Spots spots;
    Scatterer scatterer;
    int grid = wave->stage->render_scene->plan.grid;
    Real distance = look_along(wave->stage, launch, grid, &samples->sight, &spots, &scatterer);
    Mask found = wave->alive[packet] = samples->sight.found;
    Paths *paths = &wave->paths[packet];
    *paths = (Paths){.weight = real3_of(1),
                     .width = sample_width(wave->stage, distance, grid),
                     .sample = ints_counting() + packet * LANES,
                     .turn = launch->turn};
    Response now = {real3_of(0), real3_of(0)};
    samples->went_gloss = mask_none();
    samples->gloss_albedo =
        mask_any(found) ? real3_where(found, scatterer.gloss_albedo) : real3_of(0);
    if (mask_any(found)) {
        Lit lit = lit_at(wave->stage, &spots, &scatterer, paths, rays->time, 0, found);
        now = light_from_all_lamps(&lit, launch->light);
        if (has_other_lights(wave->stage))
            sample_other_lights(&lit, launch->light, shadow_in(wave, FROM_OTHER_LIGHTS, packet));
        samples->went_gloss =
            rebound_paths(&lit, &wave->rolls[packet], paths, &wave->onward[packet]);
        Mask polished =
            holds_highlights(&scatterer) & mask_if(wave->stage->render_scene->plan.denoise);
        if (mask_any(polished)) {
            add_highlights(&lit, now.gloss, wave->rolls[packet].bounce, polished, &samples->sight);
            now.gloss = real3_select(polished, real3_of(0), now.gloss);
            Mask by_facets = polished & samples->went_gloss & real_positive(paths->density);
            paths->time_series |= ints_select(by_facets, ints_all(PAST_LAMPS), ints_all(0));
        }
    } else {
        leave_idle(wave, packet, 0);
    }
    samples->signals[SIGNAL_DIRECT] = now.matte;
    samples->signals[SIGNAL_INDIRECT] = real3_of(0);
    samples->signals[SIGNAL_GLOSS] = now.gloss;
}

KERNEL_FUNCTION void shade_arrivals(Wave *wave, int packet, int bounce, Mask active) {
    const FrameScene *stage = wave->stage;
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Arrivals arrivals;
    for (size_t field = 0; field < ARRIVAL_FIELDS; field++)
        real_write((Real *)&arrivals + field,
                   real_where(active, real_read(wave->arrivals[field] + packet * LANES)));
    Paths *paths = &wave->paths[packet];
    *paths = arrivals.paths;
    Mask rough = ints_have(paths->time_series, AFTER_ROUGH);
    paths->width += real_select(rough, ROUGH_SPREAD * arrivals.distance,
                                stage->orthographic
                                    ? real_all(0)
                                    : pixel_width(stage, arrivals.distance) / (float)plan->grid);
    Spots spots;
    find_spots(stage, &arrivals.rays, arrivals.distance, arrivals.body, active, paths->width,
               &spots);
    gather_glow(stage, &arrivals, &spots, active, paths);
    if (bounce > plan->depth) {
        leave_idle(wave, packet, bounce);
        wave->alive[packet] = active;
        return;
    }
    Scatterer scatterer;
    scatterer_at(stage, &spots, &arrivals.rays, rough & mask_if(!plan->caustics), false, active,
                 &scatterer);
    Lit lit = lit_at(stage, &spots, &scatterer, paths, arrivals.rays.time, bounce, active);
    UNROLLED for (Source source = 0; source < SOURCES; source++) {
        if (!casts_shadows(stage, source, bounce))
            continue;
        Shadow shadow = shadow_in(wave, source, packet);
        if (source == FROM_LAMPS)
            sample_lamps(&lit, wave->rolls[packet].light, shadow);
        else
            sample_other_lights(&lit, wave->rolls[packet].light, shadow);
        // From here on, both lobes' light goes the same way.
        Real3 light = real3_add(real3_mul(shadow.response->matte, scatterer.matte_albedo),
                                shadow.response->gloss);
        shadow.response->matte = real3_mul(paths->weight, light);
    }
    rebound_paths(&lit, &wave->rolls[packet], paths, &wave->onward[packet]);
    wave->alive[packet] = active;
}

// Adds the light of the shadow rays that got through.
KERNEL_INLINE void settle_shadows(Wave *wave, Source source, int packet, int bounce) {
    const Flight *shadow = &wave->shadows[source][packet];
    Mask lit = shadow->hits.searching;
    if (!mask_any(lit))
        return;
    Real3 passed = wave->stage->glass.is_empty
                       ? real3_of(1)
                       : through_glass(wave->stage, &shadow->rays, shadow->hits.distance, lit);
    const Response *response = &wave->unless_shadowed[source][packet];
    Real3 *matte =
        bounce ? &wave->paths[packet].gathered : &wave->samples[packet].signals[SIGNAL_INDIRECT];
    *matte = real3_select(lit, real3_add(*matte, real3_mul(response->matte, passed)), *matte);
    if (bounce == 0) {
        Real3 *gloss = &wave->samples[packet].signals[SIGNAL_GLOSS];
        *gloss = real3_select(lit, real3_add(*gloss, real3_mul(response->gloss, passed)), *gloss);
    }
}

KERNEL_INLINE void retire(Wave *wave, int packet, int bounce, Mask ended) {
    const Paths *paths = &wave->paths[packet];
    const Real channels[] = {paths->gathered.x, paths->gathered.y, paths->gathered.z};
    if (bounce == 0) { // they are still in order, and those that go on will write again
        for (int k = 0; k < 3; k++)
            real_write(wave->bounced[k] + packet * LANES, channels[k]);
        return;
    }
    for (unsigned left = mask_bits(ended); left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        for (int k = 0; k < 3; k++)
            wave->bounced[k][paths->sample[lane]] = channels[k][lane];
    }
}

// Returns how many paths go on.
static int wave_advance(Wave *wave, int packets, int bounce) {
    const FrameScene *stage = wave->stage;
    for (Source source = 0; source < SOURCES; source++) {
        if (!casts_shadows(stage, source, bounce))
            continue;
        scatter_any(stage, wave->shadows[source], packets, &wave->traffic);
        for (int packet = 0; packet < packets; packet++)
            settle_shadows(wave, source, packet, bounce);
    }
    if (!stage->glass.is_empty)
        scatter_nearest(stage, &stage->glass, wave->onward, packets, &wave->traffic);
    scatter_nearest(stage, &stage->solid, wave->onward, packets, &wave->traffic);
    bool hits_matter =
        bounce < stage->render_scene->plan.depth || stage->render_scene->finishes.any_glow;
    unsigned count = 0;
    for (int packet = 0; packet < packets; packet++) {
        const Flight *flight = &wave->onward[packet];
        if (mask_any(flight->hits.searching))
            settle_flight(stage, flight, &wave->paths[packet]);
        Mask goes = hits_found(&flight->hits) & mask_if(hits_matter);
        retire(wave, packet, bounce, mask_without(wave->alive[packet], goes));
        if (!mask_any(goes))
            continue;
        Arrivals arrivals = {wave->paths[packet], flight->rays, flight->hits.distance,
                             flight->hits.body};
        _Pragma("GCC unroll 32") for (size_t field = 0; field < ARRIVAL_FIELDS; field++) real_write(
            wave->arrivals[field] + count, real_pack(goes, real_read((Real *)&arrivals + field)));
        count += mask_count(goes);
    }
    return (int)count;
}

KERNEL_INLINE void shade_all(Wave *wave, int count, int bounce) {
    const size_t turn_field = offsetof(Arrivals, paths.turn) / sizeof(Real);
    int packets = (count + LANES - 1) / LANES;
    uint32_t seed = wave->stage->render_scene->plan.seed;
    for (int packet = 0; packet < packets; packet++)
        wave->rolls[packet].turn = (Words)real_read(wave->arrivals[turn_field] + packet * LANES);
    ROLL_EACH(wave->rolls, packets, light, seed, USE_LIGHT, bounce);
    ROLL_EACH(wave->rolls, packets, bounce, seed, USE_BOUNCE, bounce);
    for (int packet = 0; packet < packets; packet++)
        shade_arrivals(wave, packet, bounce, mask_below(count - packet * LANES));
}

// Follows the wave's packets from the camera to their ends, and sets its samples.
static void wave_trace(Wave *wave, const Launch *launches) {
    for (int packet = 0; packet < wave->packets; packet++)
        wave->rolls[packet].bounce = roll(
            (Dice){launches[packet].turn, wave->stage->render_scene->plan.seed}, USE_BOUNCE, 0);
    for (int packet = 0; packet < wave->packets; packet++)
        wave_start(wave, packet, &launches[packet]);
    for (int bounce = 0, count = wave->packets * LANES; count > 0;) {
        count = wave_advance(wave, (count + LANES - 1) / LANES, bounce++);
        shade_all(wave, count, bounce);
    }
    float brightest = wave->stage->render_scene->plan.brightest;
    for (int packet = 0; packet < wave->packets; packet++) {
        Samples *samples = &wave->samples[packet];
        Real3 bounced = {real_read(wave->bounced[0] + packet * LANES),
                         real_read(wave->bounced[1] + packet * LANES),
                         real_read(wave->bounced[2] + packet * LANES)};
        samples->signals[SIGNAL_INDIRECT] =
            real3_add(samples->signals[SIGNAL_INDIRECT],
                      without_firefly(real3_select(samples->went_gloss, real3_of(0), bounced),
                                      samples->sight.matte, brightest));
        if (!wave->stage->render_scene->finishes.any_gloss)
            continue;
        Real3 gloss = real3_add(over_albedo(samples->signals[SIGNAL_GLOSS], samples->gloss_albedo),
                                real3_where(samples->went_gloss, bounced));
        samples->signals[SIGNAL_GLOSS] = without_firefly(gloss, samples->sight.gloss, brightest);
    }
}
