// The Phong integrator, with shadows, mirrors and glass. docs/rendering.md gives the formula.
#pragma once

#include "core/model/input_limits.h"
#include "render/accel/kernels/ray_bounds.h"
#include "render/accel/kernels/trace_grid.h"
#include "render/integrators/kernels/light_sampling.h"
#include "render/scene/kernels/camera.h"
#include "render/scene/kernels/environment_lookup.h"

// For each sample, toward a soft light or the sky.
enum { SHADOW_RAYS = 4 };

// Each glass surface doubles the rays, so there the faint ones are dropped.
#define MIN_WEIGHT 1e-12f
#define MIN_WEIGHT_IN_GLASS 4e-3f

// A packet of samples.
typedef struct {
    const FrameScene *stage;
    Sheaf *sheaves; // takes in every ray, or is NULL
    int grid;       // each is one of this many, squared, in its pixel
    Ints x, y, sample;
    // What they find at their first hits. Pixels that are alike in both are likely to have no edge.
    Ints body;
    Ints lamps; // a bit for each that shines there, above the lowest, which marks a pattern
} Shot;

// Rays that are yet to be followed.
typedef struct {
    Rays rays;
    Real3 weight;
    Real travelled;
    Mask active;
    Mask by_flats; // no curved surface has spread them, so patterns are averaged widely enough
    int bounce;
} Branch;

KERNEL_INLINE Real2 roll_for_shadow(const Shot *shot, int ray, Use use, int bounce) {
    const ResolvedSettings *plan = &shot->stage->render_scene->plan;
    Ints turn = shot->sample * SHADOW_RAYS + ray;
    return roll(dice_for(shot->x, shot->y, turn, shot->grid * shot->grid * SHADOW_RAYS, plan->seed),
                use, bounce);
}

// The share of a beam that reaches the points.
KERNEL_INLINE Real3 arriving(const Shot *shot, const Lamp *lamp, const Beam *beam, const Rays *from,
                             Mask lit) {
    const FrameScene *stage = shot->stage;
    Rays rays = {from->origin, beam->direction, from->time};
    sheaves_add(shot->sheaves,
                BUNDLE_FIRST_LAMP + (size_t)(lamp - stage->lamps.items) % LAMP_BUNDLES, &rays,
                beam->reach, lit);
    lit &= beam->shines;
    Real3 passed = trace_to_lamp(stage, lamp, &rays, beam->reach, &lit);
    return real3_where(lit, passed);
}

KERNEL_FUNCTION Real3 arriving_softly(const Shot *shot, const Lamp *lamp, const Rays *from,
                                      Real3 normal, int bounce, Mask lit) {
    Real3 sum = real3_of(0);
    Real counted = real_all(0);
    for (int ray = 0; ray < SHADOW_RAYS; ray++) {
        Beam beam =
            beam_from_lamp(lamp, from->origin, roll_for_shadow(shot, ray, USE_LIGHT, bounce));
        // The cosine has already allowed for the part of the lamp that has set.
        Mask risen = lit & real_positive(real3_dot(beam.direction, normal));
        sum = real3_add(sum, arriving(shot, lamp, &beam, from, risen));
        counted += real_where(risen, real_all(1));
    }
    return real3_scale(sum, 1 / real_above(counted, 1));
}

// The share of the sky that nothing near hides.
KERNEL_FUNCTION Real openness(const Shot *shot, const Rays *from, Real3 normal, int bounce,
                              Mask found) {
    Real reach = real_all(shot->stage->render_scene->plan.occlusion_distance), sum = real_all(0);
    Axes axes = axes_about(normal);
    for (int ray = 0; ray < SHADOW_RAYS; ray++) {
        Real3 direction = by_cosine(roll_for_shadow(shot, ray, USE_BOUNCE, bounce));
        Rays rays = {from->origin, out_of_axes(&axes, direction), from->time};
        sheaves_add(shot->sheaves, BUNDLE_OCCLUSION, &rays, reach, found);
        sum += real_where(trace_clear(shot->stage, &rays, found, reach, false),
                          real_all(1.f / SHADOW_RAYS));
    }
    return sum;
}

// How a surface's light is shared out.
typedef struct {
    Real3 base, highlight, mirror, refracted;
} Shares;

// Nothing here can blur a reflection, so a rough metal is partly matte instead.
KERNEL_INLINE Shares shares_of(const Spots *spots, Real3 direction, Real eta, Mask found) {
    const Looks *looks = &spots->looks;
    Shares shares = {spots->color, real3_repeat(looks->specular), real3_repeat(looks->reflect),
                     real3_of(0)};
    if (!mask_any(found & real_positive(looks->metallic + looks->transmission)))
        return shares;
    Real polished = looks->metallic * (1 - looks->roughness) * (1 - looks->roughness);
    Real glass = (1 - looks->metallic) * looks->transmission;
    Real reflectance = glass_reflectance(-real3_dot(direction, spots->normal), eta);
    shares.base = real3_scale(spots->color, 1 - polished - glass);
    shares.highlight = real3_add_scaled(shares.highlight, spots->color, looks->metallic);
    shares.mirror = real3_add(real3_add_scaled(shares.mirror, spots->color, polished),
                              real3_repeat(glass * reflectance));
    shares.refracted = real3_scale(real3_root(spots->color), glass * (1 - reflectance));
    return shares;
}

// `mirror` starts clear of the surface. R.V equals its direction dotted with the light's.
KERNEL_INLINE Real3 lit_value(Shot *shot, const Spots *spots, const Shares *shares,
                              const Rays *mirror, int bounce, Mask found) {
    const FrameScene *stage = shot->stage;
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Real3 value = real3_mul(shares->base, real3_all(stage->render_scene->heavens.ambient));
    if (plan->occlusion_distance > 0)
        value = real3_scale(value, openness(shot, mirror, spots->normal, bounce, found));
    for (const Lamp *lamp = stage->lamps.items; lamp < stage->lamps.items + stage->lamps.count;
         lamp++) {
        Beam beam = beam_from_centre(lamp, mirror->origin);
        Real cosine = real3_dot(spots->shading_normal, beam.direction);
        Real aim = real3_dot(mirror->direction, beam.direction);
        Mask glints = real_positive(aim) & real_positive(real3_greatest(shares->highlight));
        // Clear glass and mirrors mostly show nothing of a lamp, and are spared its shadow ray.
        Mask lit = found & beam.shines & real_positive(cosine) &
                   (glints | real_positive(real3_greatest(shares->base)));
        if (!mask_any(lit))
            continue;
        Real3 share = plan->soft_shadows && lamp->size > 0
                          ? arriving_softly(shot, lamp, mirror, spots->normal, bounce, lit)
                          : arriving(shot, lamp, &beam, mirror, lit);
        if (bounce == 0)
            shot->lamps ^=
                ints_select(lit & real_positive(real3_sum(share)),
                            ints_all(2 << (lamp - stage->lamps.items) % 30), ints_all(0));
        Real3 response = real3_scale(shares->base, cosine);
        if (mask_any(lit & glints))
            response = real3_add_scaled(response, shares->highlight,
                                        real_where(glints, real_pow(aim, spots->looks.shininess)));
        value = real3_select(
            lit, real3_add(value, real3_mul(real3_mul(beam.light, share), response)), value);
    }
    return real3_add(value, spots_glow(spots));
}

// Adds it to the list, unless it is too faint to matter.
KERNEL_INLINE void branch_off(const FrameScene *stage, const Branch *from, const Rays *rays,
                              Real3 share, Mask found, Branch *pending, int *count) {
    Real3 weight = real3_mul(from->weight, share);
    float least = stage->glass.is_empty ? MIN_WEIGHT : MIN_WEIGHT_IN_GLASS;
    Mask active = found & real_less(real_all(least), real3_greatest(weight));
    if (mask_any(active))
        pending[(*count)++] = (Branch){{rays->origin, real3_unit(rays->direction), rays->time},
                                       weight,
                                       from->travelled,
                                       active,
                                       from->by_flats,
                                       from->bounce + 1};
}

// What the branch's rays show where they have hit, but for the new branches that it lists.
KERNEL_INLINE Real3 hit_value(Shot *shot, Branch *branch, const Hits *hits, Branch *pending,
                              int *count) {
    const FrameScene *stage = shot->stage;
    const Heavens *heavens = &stage->render_scene->heavens;
    Mask found = hits_found(hits);
    Real3 direction = branch->rays.direction;
    Real distance = real_where(found, hits->distance);
    branch->travelled += distance;
    Spots spots;
    find_spots_inline(stage, &branch->rays, distance, hits->body, found,
                      sample_width(stage, branch->travelled, shot->grid), &spots);
    Real eta = stage->glass.is_empty
                   ? spots.looks.ior
                   : real_select(spots.inside, 1 / spots.looks.ior, spots.looks.ior);
    Mask patterned =
        real_positive(real3_sum(real3_abs(real3_sub(spots.color, spots.outfit.color))));
    shot->lamps |= ints_select(found & branch->by_flats & patterned, ints_all(1), ints_all(0));
    branch->by_flats = mask_without(branch->by_flats, spots.outfit.round | spots.outfit.sundry);
    Shares shares = shares_of(&spots, direction, eta, found);
    Rays onward = {clear_of(&spots, mask_none()), mirrored(direction, spots.shading_normal),
                   branch->rays.time};
    Real3 value = lit_value(shot, &spots, &shares, &onward, branch->bounce, found);
    Real clarity = real_all(1);
    if (stage->haze.per_metre > 0) {
        clarity = haze_clarity(&stage->haze, distance, spots.outfit.endless);
        value = real3_lerp(haze_color(heavens, direction), value, clarity);
    }
    if (branch->bounce == stage->render_scene->plan.depth ||
        !mask_any(found & real_positive(spots.looks.reflect + spots.looks.metallic +
                                        spots.looks.transmission)))
        return value;
    // At a softened edge the mirror ray may point into the body.
    Mask outward = real_positive(real3_dot(onward.direction, spots.normal));
    onward.direction = real3_select(outward, onward.direction, mirrored(direction, spots.normal));
    branch_off(stage, branch, &onward, real3_scale(shares.mirror, clarity), found, pending, count);
    if (!stage->glass.is_empty) {
        onward.origin = clear_of(&spots, mask_all());
        onward.direction = refracted(real3_scale(direction, real_all(-1)), spots.normal, eta);
        onward.direction = real3_select(spots.sheet, direction, onward.direction);
        branch_off(stage, branch, &onward, real3_scale(shares.refracted, clarity), found, pending,
                   count);
    }
    return value;
}

// Follows the branch one step, and adds what it shows.
KERNEL_INLINE void follow(Shot *shot, Branch *branch, const Hits *hits, Branch *pending, int *count,
                          Real3 *sum) {
    Mask found = hits_found(hits), missed = mask_without(branch->active, found);
    Real3 value = real3_of(0);
    if (mask_any(missed))
        value = sky_with_suns(&shot->stage->render_scene->heavens, branch->rays.direction, missed);
    if (mask_any(found))
        value = real3_select(found, hit_value(shot, branch, hits, pending, count), value);
    *sum = real3_select(branch->active, real3_add(*sum, real3_mul(value, branch->weight)), *sum);
}

KERNEL_INLINE Real3 shot_value(Shot *shot, const Rays *rays) {
    Branch pending[MAX_BOUNCES + 2],
        branch = {*rays, real3_of(1), real_all(0), mask_all(), mask_all(), 0};
    Real3 sum = real3_of(0);
    Hits hits = trace_from_camera(shot->stage, rays, shot->x, shot->y);
    sheaves_add(shot->sheaves, BUNDLE_CAMERA, rays, hits.distance, mask_all());
    shot->body = hits.body;
    shot->lamps = ints_all(0);
    for (int count = 0;;) {
        follow(shot, &branch, &hits, pending, &count, &sum);
        if (count == 0)
            return sum;
        branch = pending[--count];
        hits = trace_nearest(shot->stage, &branch.rays, branch.active);
        sheaves_add(shot->sheaves,
                    BUNDLE_FIRST_ONWARD + octant_of(branch.rays.direction, branch.active),
                    &branch.rays, hits.distance, branch.active);
    }
}
