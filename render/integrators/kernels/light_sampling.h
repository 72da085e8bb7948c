// Analytic lights: sampling a direction to one, and evaluating one that a BSDF sample hits.
// A light has no geometry. It casts no shadow and primary rays do not see it, but reflections do.
#pragma once

#include "core/geom/plane.h"
#include "core/geom/sphere.h"
#include "render/base/kernels/ray.h"
#include "render/integrators/kernels/soft_box.h"
#include "render/sampling/kernels/mis.h"
#include "render/sampling/kernels/warp.h"
#include "render/scene/lights.h"

// The share of a spot's intensity that goes against `direction`. Every point of its bulb has the
// same cone, so a large bulb softens the beam's edge, and keeps its power.
KERNEL_INLINE Real spot_falloff(const RenderLight *light, Real3 direction) {
    Real3 chord = real3_add(direction, real3_from_float3(light->normal));
    Real t = real_clamp((light->cone_outer - real3_dot(chord, chord)) /
                            fmaxf(light->cone_outer - light->cone_inner, 1e-20f),
                        0, 1);
    return t * t * (3 - 2 * t);
}

// Without a spot's cone.
KERNEL_INLINE LightSample light_sample_bare(const RenderLight *light, Real3 point) {
    LightSample ls = {real3_from_float3(light->position), real_splat(REAL_FAR),
                      real3_from_float3(light->color), real_splat(0), mask_all()};
    if (light->kind == LIGHT_SUN)
        return ls;
    Real3 offset = real3_sub(ls.direction, point);
    ls.t_max = real_maxf(real3_length(offset), 1e-9f);
    Real inverse = 1 / ls.t_max, falloff = inverse * inverse;
    ls.direction = real3_scale(offset, inverse);
    if (light->kind == LIGHT_AREA) {
        Real cosine = -real3_dot(ls.direction, real3_from_float3(light->normal));
        ls.valid = real_positive(cosine);
        falloff *= cosine;
    }
    ls.weight = real3_scale(ls.weight, falloff);
    return ls;
}

// As if the light were a point at its centre.
KERNEL_INLINE LightSample light_sample_centre(const RenderLight *light, Real3 point) {
    LightSample ls = light_sample_bare(light, point);
    if (light_is_spot(light)) {
        Real falloff = spot_falloff(light, ls.direction);
        ls.weight = real3_scale(ls.weight, falloff);
        ls.valid = real_positive(falloff);
    }
    return ls;
}

KERNEL_INLINE Real area_light_pdf(const RenderLight *light, Real3 direction, Real distance) {
    Real cosine = -real3_dot(direction, real3_from_float3(light->normal));
    return distance * distance / (light_area(light) * real_maxf(cosine, 1e-9f));
}

// Samples a point of the light.
KERNEL_INLINE LightSample light_sample_li(const RenderLight *light, Real3 point, Real2 u) {
    if (light->size == 0)
        return light_sample_centre(light, point);
    if (light_is_soft_box(light))
        return soft_box_sample(light, u);
    if (light->kind == LIGHT_AREA) {
        point = real3_add_scaled(point, real3_from_float3(light->half_width), 1 - 2 * u.x);
        point = real3_add_scaled(point, real3_from_float3(light->half_height), 1 - 2 * u.y);
    }
    LightSample ls = light_sample_bare(light, point);
    if (light->kind == LIGHT_AREA) {
        ls.pdf = area_light_pdf(light, ls.direction, ls.t_max);
        return ls;
    }
    Real size = real_splat(light->size);
    if (light->kind == LIGHT_POINT) {
        Real sin_theta = light->size / ls.t_max;
        size = sphere_cone_size(real_minf(sin_theta * sin_theta, 1));
        ls.weight = real3_scale(ls.weight, 1 / real_maxf(sin_theta * sin_theta, 1));
        ls.t_max = real_maxf(ls.t_max - light->size, 0);
    }
    ls.direction = sample_cone_about(ls.direction, size, u);
    ls.weight = real3_scale(ls.weight, 2 / (2 - size)); // divides by the cone's mean cosine
    if (light_is_spot(light))
        ls.weight = real3_scale(ls.weight, spot_falloff(light, ls.direction));
    ls.pdf = uniform_cone_pdf(size);
    return ls;
}

// Distance to the light, for rays that hit it.
KERNEL_INLINE Real light_distance(const RenderLight *light, const Rays *rays) {
    Real3 origin = real3_sub(rays->origin, real3_from_float3(light->position));
    if (light->kind == LIGHT_POINT)
        return sphere_span(origin, rays->direction, real_splat(light->size)).enter;
    return light->kind == LIGHT_SUN
               ? real_splat(REAL_FAR)
               : plane_first_hit(origin, rays->direction, real3_from_float3(light->normal));
}

// MIS-weighted radiance of a non-delta light, for the rays that hit it before `t_max`. `pdf` is
// that of each ray's BSDF sample.
KERNEL_INLINE Real3 light_le_mis(const RenderLight *light, const Rays *rays, Real t_max, Real pdf) {
    Real3 origin = real3_sub(rays->origin, real3_from_float3(light->position));
    Mask hit;
    Real radiance, light_pdf;
    if (light_is_soft_box(light)) {
        Real cosine;
        radiance = soft_box_along(light, rays->direction, &cosine);
        hit = real_positive(radiance) & real_less_equal(real_splat(REAL_FAR), t_max);
        light_pdf = soft_box_pdf(light, radiance, cosine);
    } else if (light->kind == LIGHT_SUN) {
        Real3 chord = real3_sub(rays->direction, real3_from_float3(light->position));
        hit = real_less_equal(real3_dot(chord, chord), real_splat(2 * light->size)) &
              real_less_equal(real_splat(REAL_FAR), t_max);
        radiance = real_splat(1 / (light->size * (2 - light->size)));
        light_pdf = uniform_cone_pdf(real_splat(light->size));
    } else if (light->kind == LIGHT_POINT) {
        Span span = sphere_span(origin, rays->direction, real_splat(light->size));
        hit = span.intersects & real_positive(span.enter) & real_less(span.enter, t_max);
        radiance = 1 / real_maxf(real_splat(light->size * light->size), REAL_TINY);
        light_pdf = uniform_cone_pdf(sphere_cone_size(1 / (radiance * real3_dot(origin, origin))));
        if (light_is_spot(light))
            radiance *= spot_falloff(light, rays->direction);
    } else {
        Real3 normal = real3_from_float3(light->normal),
              half_width = real3_from_float3(light->half_width),
              half_height = real3_from_float3(light->half_height);
        Real distance = light_distance(light, rays);
        Real3 point = real3_add_scaled(origin, rays->direction, distance);
        hit = real_less(distance, t_max) & real_positive(real3_dot(origin, normal)) &
              real_less_equal(real_abs(real3_dot(point, half_width)),
                              real3_dot(half_width, half_width)) &
              real_less_equal(real_abs(real3_dot(point, half_height)),
                              real3_dot(half_height, half_height));
        radiance = real_splat(FLOAT_PI / light_area(light));
        light_pdf = area_light_pdf(light, rays->direction, distance);
    }
    if (!mask_any(hit))
        return real3_splat(0);
    return real3_where(hit, real3_scale(real3_from_float3(light->color),
                                        radiance * power_heuristic(pdf, light_pdf)));
}
