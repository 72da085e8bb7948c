// Light from the scene's lamps: choosing a way to one, and meeting one by chance.
//
// A lamp has no body. It casts no shadow and the camera does not see it, but a mirror does.
#pragma once

#include "render/accel/kernels/ray.h"
#include "render/integrators/kernels/sobol_sampler.h"

// Light on its way to a point.
typedef struct {
    Real3 direction; // toward the light
    Real reach;      // to it, m
    Real3 light;     // what a white matte surface facing it shows: radiance / (pi * density)
    Real density;    // of choosing this direction, a steradian; 0 if there was no other
    Mask shines;
} Beam;

// The weight that the power heuristic gives one of two ways to find the same light (Veach and
// Guibas, "Optimally combining sampling techniques for Monte Carlo rendering", 1995). A way with
// density 0 stands for the only way.
KERNEL_INLINE Real credit_for(Real own_density, Real other_density) {
    Real ratio = real_below(other_density / own_density, 1e9f);
    return real_select(real_positive(own_density), 1 / (1 + ratio * ratio), real_all(1));
}

KERNEL_INLINE Real cone_density(Real size) { return 1 / (2 * FLOAT_PI * real_above(size, 1e-14f)); }

// 1 - cos(half the angle) of a ball, from its radius over its distance, squared.
KERNEL_INLINE Real ball_size(Real ratio) {
    return ratio / (1 + real_sqrt(real_above(1 - ratio, 0)));
}

KERNEL_INLINE Real3 around(Real3 axis, Real size, Real2 random) {
    Axes axes = axes_about(axis);
    return out_of_axes(&axes, in_cone(random, size));
}

// As if all the lamp's light came from its centre.
KERNEL_INLINE Beam beam_from_centre(const Lamp *lamp, Real3 point) {
    Beam beam = {real3_all(lamp->place), real_all(REAL_FAR), real3_all(lamp->color), real_all(0),
                 mask_all()};
    if (lamp->kind == LIGHT_SUN)
        return beam;
    Real3 offset = real3_sub(beam.direction, point);
    beam.reach = real_above(real3_length(offset), 1e-9f);
    Real inverse = 1 / beam.reach, falloff = inverse * inverse;
    beam.direction = real3_scale(offset, inverse);
    if (lamp->kind == LIGHT_AREA) {
        Real facing = -real3_dot(beam.direction, real3_all(lamp->facing));
        beam.shines = real_positive(facing);
        falloff *= facing;
    }
    beam.light = real3_scale(beam.light, falloff);
    return beam;
}

KERNEL_INLINE float lamp_area(const Lamp *lamp) {
    Float3 a = lamp->across, b = lamp->upward;
    return 4 * sqrtf(a.x * a.x + a.y * a.y + a.z * a.z) * sqrtf(b.x * b.x + b.y * b.y + b.z * b.z);
}

KERNEL_INLINE Real area_density(const Lamp *lamp, Real3 direction, Real distance) {
    Real facing = -real3_dot(direction, real3_all(lamp->facing));
    return distance * distance / (lamp_area(lamp) * real_above(facing, 1e-9f));
}

// From a random part of the lamp.
KERNEL_INLINE Beam beam_from_lamp(const Lamp *lamp, Real3 point, Real2 random) {
    if (lamp->kind == LIGHT_AREA) {
        point = real3_add_scaled(point, real3_all(lamp->across), 1 - 2 * random.x);
        point = real3_add_scaled(point, real3_all(lamp->upward), 1 - 2 * random.y);
    }
    Beam beam = beam_from_centre(lamp, point);
    if (lamp->kind == LIGHT_AREA)
        beam.density = area_density(lamp, beam.direction, beam.reach);
    if (lamp->kind == LIGHT_AREA || lamp->size == 0)
        return beam;
    Real size = real_all(lamp->size);
    if (lamp->kind == LIGHT_POINT) {
        Real ratio = lamp->size / beam.reach;
        size = ball_size(real_below(ratio * ratio, 1));
        beam.light = real3_scale(beam.light, 1 / real_above(ratio * ratio, 1));
        beam.reach = real_above(beam.reach - lamp->size, 0);
    }
    beam.direction = around(beam.direction, size, random);
    beam.light = real3_scale(beam.light, 2 / (2 - size)); // which undoes the cone's mean cosine
    beam.density = cone_density(size);
    return beam;
}

// How far the rays that meet the lamp go first.
KERNEL_INLINE Real lamp_reach(const Lamp *lamp, const Rays *rays) {
    Real3 origin = real3_sub(rays->origin, real3_all(lamp->place));
    if (lamp->kind == LIGHT_POINT)
        return sphere_span(origin, rays->direction, real_all(lamp->size)).enter;
    return lamp->kind == LIGHT_SUN
               ? real_all(REAL_FAR)
               : plane_first_hit(origin, rays->direction, real3_all(lamp->facing));
}

// The radiance of a lamp that has a size, for the rays that pass through it within their reach.
// `density` is that with which each ray's direction was chosen.
KERNEL_INLINE Real3 lamp_met(const Lamp *lamp, const Rays *rays, Real reach, Real density) {
    Real3 origin = real3_sub(rays->origin, real3_all(lamp->place));
    Mask met;
    Real radiance, lamp_density;
    if (lamp->kind == LIGHT_SUN) {
        Real3 miss = real3_sub(rays->direction, real3_all(lamp->place));
        met = real_at_most(real3_dot(miss, miss), real_all(2 * lamp->size)) &
              real_at_most(real_all(REAL_FAR), reach);
        radiance = real_all(1 / (lamp->size * (2 - lamp->size)));
        lamp_density = cone_density(real_all(lamp->size));
    } else if (lamp->kind == LIGHT_POINT) {
        Span span = sphere_span(origin, rays->direction, real_all(lamp->size));
        met = span.met & real_positive(span.enter) & real_less(span.enter, reach);
        radiance = 1 / real_above(real_all(lamp->size * lamp->size), REAL_TINY);
        lamp_density = cone_density(ball_size(1 / (radiance * real3_dot(origin, origin))));
    } else {
        Real3 facing = real3_all(lamp->facing), across = real3_all(lamp->across),
              upward = real3_all(lamp->upward);
        Real distance = lamp_reach(lamp, rays);
        Real3 place = real3_add_scaled(origin, rays->direction, distance);
        met = real_less(distance, reach) & real_positive(real3_dot(origin, facing)) &
              real_at_most(real_abs(real3_dot(place, across)), real3_dot(across, across)) &
              real_at_most(real_abs(real3_dot(place, upward)), real3_dot(upward, upward));
        radiance = real_all(FLOAT_PI / lamp_area(lamp));
        lamp_density = area_density(lamp, rays->direction, distance);
    }
    if (!mask_any(met))
        return real3_of(0);
    return real3_where(
        met, real3_scale(real3_all(lamp->color), radiance * credit_for(density, lamp_density)));
}
