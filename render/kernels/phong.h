// The Phong integrator, with shadows and mirror reflection. docs/rendering.md gives the formula.
#pragma once

#include "render/kernels/surface.h"

typedef struct {
    Real3 value;  // linear light
    Mask covered; // the camera's ray hit something
} Samples;

KERNEL_INLINE Real3 mirrored(Real3 direction, Real3 normal) {
    return real3_add_scaled(direction, normal, -2 * real3_dot(direction, normal));
}

// What a ray that hits nothing shows.
KERNEL_INLINE Real3 sky_value(const StageSettings *settings, Real3 direction) {
    if (!settings->has_backdrop)
        return real3_all(settings->sky);
    Real lowness = 1 - real_clamp(real3_dot(direction, real3_all(settings->up)), 0, 1);
    lowness *= lowness;
    return real3_lerp(real3_all(settings->zenith), real3_all(settings->horizon), lowness * lowness);
}

// Adds one light to `value`. R.V equals the mirror ray's direction dotted with the light's.
KERNEL_INLINE Real3 add_light(const Stage *stage, const StageLight *light, const Spots *spots,
                              Mask found, Real3 mirror, Real3 value) {
    Rays toward = {spots->point, real3_all(light->toward)};
    Real3 color = real3_all(light->color);
    Real reach = real_all(REAL_FAR);
    if (light->kind == LIGHT_POINT) {
        Real3 offset = real3_sub(toward.direction, spots->point);
        reach = real_max(real3_length(offset), real_all(1e-9f));
        Real inverse = 1 / reach;
        toward.direction = real3_scale(offset, inverse);
        color = real3_scale(color, inverse * inverse);
    }
    Real cosine = real3_dot(spots->shading_normal, toward.direction);
    Mask lit = found & real_positive(cosine);
    if (mask_any(lit))
        lit = trace_clear(stage, &toward, lit, reach, light->passes_planes);
    if (!mask_any(lit))
        return value;
    Real3 response = real3_scale(spots->color, cosine);
    Real aim = real3_dot(mirror, toward.direction);
    Mask glints = lit & real_positive(aim) & real_positive(spots->specular);
    if (mask_any(glints)) {
        Real glint = spots->specular * real_pow(aim, spots->shininess);
        response = real3_select(glints, real3_add(response, real3_repeat(glint)), response);
    }
    return real3_select(lit, real3_add(value, real3_mul(color, response)), value);
}

KERNEL_INLINE Samples phong_samples(const Stage *stage, Rays rays) {
    const StageSettings *settings = &stage->settings;
    Samples samples = {real3_repeat(real_all(0)), mask_all()};
    Real weight = real_all(1), travelled = real_all(0);
    Mask active = mask_all();
    for (int bounce = 0;; bounce++) {
        Hits hits = trace_nearest(stage, &rays, active);
        Mask found = ints_less(ints_all(NO_BODY), hits.body), missed = mask_without(active, found);
        if (bounce == 0)
            samples.covered = found;
        if (mask_any(missed)) {
            Real3 sum =
                real3_add_scaled(samples.value, sky_value(settings, rays.direction), weight);
            samples.value = real3_select(missed, sum, samples.value);
        }
        if (!mask_any(found))
            return samples;

        Real distance = real_select(found, hits.distance, real_all(0));
        travelled += distance;
        Spots spots = find_spots(stage, &rays, hits.body, found, distance,
                                 travelled * settings->sample_angle);
        Real3 mirror = mirrored(rays.direction, spots.shading_normal);
        Real3 value = real3_mul(spots.color, real3_all(settings->sky));
        for (size_t i = 0; i < stage->lights.count; i++)
            value = add_light(stage, &stage->lights.items[i], &spots, found, mirror, value);
        if (settings->haze_per_metre > 0) {
            // Squared, so that what is near stays clear.
            Real depth = real_min(distance * settings->haze_per_metre, real_all(8));
            Real clarity = real_exp2(-depth * depth);
            value = real3_lerp(real3_all(settings->horizon), value, clarity);
            spots.reflect *= clarity;
        }
        samples.value =
            real3_select(found, real3_add_scaled(samples.value, value, weight), samples.value);

        weight *= spots.reflect;
        active = found & real_less(real_all(1e-12f), weight);
        if (bounce == settings->depth || !mask_any(active))
            return samples;
        // At a softened edge the mirror ray may point into the body.
        Mask outward = real_positive(real3_dot(mirror, spots.normal));
        mirror = real3_select(outward, mirror, mirrored(rays.direction, spots.normal));
        rays = (Rays){spots.point, real3_unit(mirror)};
    }
}
