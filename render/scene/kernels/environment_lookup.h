// Environment radiance for rays that miss, and distance fog for those that hit.
#pragma once

#include "render/materials/kernels/noise.h"
#include "render/materials/kernels/texture_lookup.h"
#include "render/scene/environment.h"

// From the cosine of the angle to the sun.
KERNEL_INLINE Real aureole_at(Real cosine) {
    Real sunward = squared(squared(squared(0.5f + 0.5f * cosine)));
    return sunward + 2 * squared(squared(squared(sunward)));
}

KERNEL_INLINE Real3 gradient_radiance(const Environment *environment, const SkyGradient *gradient,
                                      Real3 direction) {
    if (gradient->uniform)
        return real3_from_float3(gradient->horizon);
    Real height = real3_dot(direction, real3_from_float3(environment->up));
    Real3 pole = real3_select(real_positive(height), real3_from_float3(gradient->zenith),
                              real3_from_float3(gradient->ground));
    Real horizon_weight = squared(squared(1 - real_minf(real_abs(height), 1)));
    if (gradient->aureole.x == 0)
        return real3_lerp(pole, real3_from_float3(gradient->horizon), horizon_weight);
    // Daylight turns blue within a few degrees of the horizon.
    Real3 value = real3_lerp(pole, real3_from_float3(gradient->horizon),
                             0.25f * horizon_weight + 0.75f * squared(squared(horizon_weight)));
    return real3_add_scaled(
        value, real3_from_float3(gradient->aureole),
        aureole_at(real3_dot(direction, real3_from_float3(gradient->sun_direction))) *
            (0.5f + 0.5f * horizon_weight));
}

KERNEL_INLINE Onb map_frame(const Environment *environment) {
    return (Onb){real3_from_float3(environment->right), real3_from_float3(environment->up),
                 real3_from_float3(environment->front)};
}

KERNEL_INLINE Real2 map_uv(const Environment *environment, Real3 direction) {
    Onb frame = map_frame(environment);
    return equirect_uv(onb_to_local(&frame, direction));
}

KERNEL_INLINE Real3 map_radiance(const Environment *environment, Real2 uv, Mask active) {
    return real3_mul(real3_from_float3(environment->light.horizon),
                     equirect_lookup(&environment->map.residual, uv, active));
}

// The radiance that lights the scene from that direction.
KERNEL_INLINE Real3 environment_radiance(const Environment *environment, Real3 direction,
                                         Mask active) {
    return environment->map.original
               ? map_radiance(environment, map_uv(environment, direction), active)
               : gradient_radiance(environment, &environment->light, direction);
}

// A flat layer, faded out toward the horizon before its detail could alias.
KERNEL_INLINE Real3 with_clouds(const Environment *environment, Real3 direction, Real3 clear) {
    static const float amplitudes[] = {1, 0.42f, 0.17f, 0.07f};
    Onb frame = map_frame(environment);
    Real3 local = onb_to_local(&frame, direction);
    Real horizon_fade = real_clamp(9 * local.y - 0.15f, 0, 1);
    if (!mask_any(real_positive(horizon_fade)))
        return clear;
    Real range = 1 / (real_maxf(local.y, 0) + 0.14f);
    Real3 p = {1.1f * local.x * range + 7.3f, real_splat(0.4f), 1.1f * local.z * range + 2.6f};
    Real thickness =
        fbm(p, 0.0008f * range * range, (Uints)ints_splat(1), amplitudes, COUNT_OF(amplitudes)) +
        (1.8f * environment->clouds - 0.9f);
    Real cover = real_clamp(1.5f * thickness, 0, 1);
    Real3 cloud = real3_add_scaled(real3_scale(real3_from_float3(environment->cloud_color),
                                               1 - 0.4f * real_clamp(thickness - 0.35f, 0, 1)),
                                   clear, real_splat(0.25f));
    return real3_lerp(clear, cloud, horizon_fade * cover * cover * (3 - 2 * cover));
}

// It is 1 in the lanes that are not `on_backdrop`.
KERNEL_INLINE Real vignette_gain(const Vignette *vignette, Real3 direction, Mask on_backdrop) {
    Real3 chord = real3_sub(direction, real3_from_float3(vignette->axis));
    Real centrality = real_exp2(-real_minf(vignette->falloff * real3_dot(chord, chord), 20));
    return real_select(on_backdrop,
                       vignette->edge_gain +
                           (vignette->centre_gain - vignette->edge_gain) * centrality,
                       real_splat(1));
}

// It is even from the floor to above the image. Higher up, reflections find a dark ceiling with a
// broad glow, which gives metal and glass their form.
KERNEL_INLINE Real3 studio_backdrop(const Environment *environment, const Vignette *vignette,
                                    Real3 direction) {
    const SkyGradient *backdrop = &environment->backdrop;
    Real height = real3_dot(direction, real3_from_float3(environment->up));
    Real in_view =
        real_clamp(0.4f + 1.4f * real3_dot(direction, real3_from_float3(vignette->axis)), 0, 1);
    Real t = real_clamp(1.6f * (height - in_view * vignette->ceiling_start), 0, 1);
    Real glow = squared(squared(real_maxf(
        0.25f + 0.75f * real3_dot(direction, real3_from_float3(backdrop->sun_direction)), 0)));
    return real3_lerp(real3_add_scaled(real3_from_float3(backdrop->zenith),
                                       real3_from_float3(backdrop->aureole), glow),
                      real3_scale(real3_from_float3(backdrop->horizon),
                                  vignette_gain(vignette, direction, mask_all())),
                      squared(1 - t * t * (3 - 2 * t)));
}

// What the camera or a reflection sees in that direction: with the backdrop or the clouds.
KERNEL_FUNCTION Real3 environment_visible(const Environment *environment, const Fog *fog,
                                          Real3 direction, Mask active) {
    if (environment->is_studio)
        return studio_backdrop(environment, &fog->vignette, direction);
    if (environment->has_backdrop)
        return gradient_radiance(environment, &environment->backdrop, direction);
    Real3 radiance = environment_radiance(environment, direction, active);
    return environment->clouds > 0
               ? with_clouds(environment, real3_where(active, direction), radiance)
               : radiance;
}

// For rays that are not tested against lights, and so need a map's own suns.
KERNEL_INLINE Real3 environment_with_suns(const Environment *environment, const Fog *fog,
                                          Real3 direction, Mask active) {
    if (!environment->map.sun_count || environment->has_backdrop)
        return environment_visible(environment, fog, direction, active);
    return real3_mul(
        real3_from_float3(environment->light.horizon),
        equirect_lookup(environment->map.original, map_uv(environment, direction), active));
}

// The optical depth grows as the square of the distance, so that near things stay clear.
KERNEL_INLINE Real fog_transmittance(const Fog *fog, Real distance, Mask on_plane) {
    Real depth = real_clamp((distance - fog->start) * fog->density, 0, 8);
    return real_exp2(-squared(real_where(on_plane | mask_if(!fog->planes_only), depth)));
}

// The horizon's colour in that direction, so that a distant floor joins the sky with no seam.
KERNEL_INLINE Real3 fog_color(const Environment *environment, Real3 direction) {
    if (environment->has_backdrop)
        return real3_from_float3(environment->backdrop.horizon);
    const SkyGradient *gradient = &environment->light;
    if (environment->map.original || gradient->aureole.x == 0)
        return real3_from_float3(environment->map.original ? environment->ambient
                                                           : gradient->horizon);
    Real3 horizontal = real3_reject(direction, real3_from_float3(environment->up));
    Real cosine = real3_dot(horizontal, real3_from_float3(gradient->sun_direction)) /
                  real_maxf(real3_length(horizontal), 1e-6f);
    return real3_add_scaled(real3_from_float3(gradient->horizon),
                            real3_from_float3(gradient->aureole), aureole_at(cosine));
}

// Changes a hit's `radiance` to what arrives. Returns the factor for any more light from there.
KERNEL_INLINE Real apply_fog(const Environment *environment, const Fog *fog, Real3 direction,
                             Real distance, Mask on_plane, Real3 *radiance) {
    Real transmittance = fog_transmittance(fog, distance, on_plane);
    *radiance = real3_lerp(fog_color(environment, direction), *radiance, transmittance);
    if (!environment->is_studio)
        return transmittance;
    Real gain = vignette_gain(&fog->vignette, direction, on_plane);
    *radiance = real3_scale(*radiance, gain);
    return transmittance * gain;
}
