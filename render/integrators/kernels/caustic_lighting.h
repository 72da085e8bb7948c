// Reads the photon maps: the caustic light at a shading point.
#pragma once

#include "render/accel/kernels/photon_map_lookup.h"
#include "render/materials/kernels/bsdf.h"
#include "render/sampling/kernels/warp.h"
#include "render/scene/casters.h"
#include "render/trace/kernels/surface_interaction.h"

// Fainter light is not worth checking for noise, or for leaks. These are sums of channels.
#define MIN_DENOISED_CAUSTIC 0.03f
#define MIN_CHECKED_CAUSTIC 0.005f
#define MIN_CHECKED_BLURRED_CAUSTIC 0.1f

// How far a kernel carries light, in cells.
#define LEAK_CELLS 4.f
#define LEAK_LENGTH_JITTER 0.75f

// Photons go on from all the specular lobes of such a material, and from no others.
KERNEL_INLINE Mask carries_photons(const MaterialLanes *material) {
    return real_positive(material->transmission + material->reflect) |
           (real_positive(material->metallic) &
            real_less_equal(material->roughness * material->roughness,
                            real_splat(MAX_CASTER_ALPHA)));
}

// Whether it has a diffuse or rough reflecting lobe.
KERNEL_INLINE Mask receives_photons(const MaterialLanes *material) {
    Mask rough = real_less(real_splat(MAX_CASTER_ALPHA), material->roughness * material->roughness);
    Real nonmetal = (1 - material->metallic) * (1 - material->transmission);
    return real_positive((1 - material->reflect) *
                         (nonmetal + real_where(rough, material->metallic)));
}

// The maps hold a moving surface's light where it is in the middle of the shutter interval.
KERNEL_INLINE Real3 point_at_mid_shutter(const FrameScene *scene, const SurfaceInteraction *si,
                                         Real time) {
    if (!scene->has_motion)
        return si->point;
    Real3 velocity =
        real3_where(mask_and_not(mask_all(), si->shading.is_plane), si->instance.velocity);
    return real3_add_scaled(si->point, velocity, 0.5f * (float)scene->render_scene->slices - time);
}

// Shrinks the sharp estimate toward the smooth one, where they differ by no more than its noise.
KERNEL_INLINE Real3 remove_noise(const Caustics *caustics, const Real3 *point, const Real3 *normal,
                                 Real3 sharp, Mask active) {
    _Alignas(CACHE_LINE) Texel texels[LANES] = {0};
    photon_map_lookup(&caustics->smooth, point, normal, true, active, texels);
    RecordLanes texel = record_gather(texels, ints_iota());
    Real3 smooth = record_vector(&texel, TEXEL_COLOR);
    Real difference = real3_sum(real3_abs(real3_sub(sharp, smooth)));
    Real noise = texel.field[TEXEL_PROPERTY] * real_sqrt(real3_sum(sharp) / real3_sum(smooth));
    Real ratio = real_minf(difference * difference / noise, 1e6f);
    return real3_select(active & real_positive(noise),
                        real3_lerp(sharp, smooth, 1 / (1 + ratio * ratio)), sharp);
}

// Of the rays that check for leaks, as a disc's radius over the deviation of the photons'
// directions.
#define LEAK_RAY_SPREAD 1.2f

// A random direction among those of photons whose spread is that angle, not below the surface.
KERNEL_INLINE Real3 leak_ray_direction(Real3 mean, Real3 normal, Real angle, Real2 u) {
    Onb axes = onb_from_z(mean);
    Real2 disc = sample_uniform_disc(u);
    Real radius = LEAK_RAY_SPREAD * angle;
    Real3 direction = real3_normalize(
        onb_from_local(&axes, (Real3){radius * disc.x, radius * disc.y, real_splat(1)}));
    return real3_select(real_positive(real3_dot(direction, normal)), direction, mean);
}

// The photons near each point, as a light in their mean direction. `weight` already includes the
// cosine. `from` has the origins for shadow rays, and the surface normals as its directions.
// `spread` gets the standard deviation of the photons' directions, rad.
//
// A kernel that lies at the foot of a wall reaches under it. So a short shadow ray goes toward the
// photons' last bounce, and stops well before any of those. `u` varies its direction and length,
// or it would draw the sharp shadow of a point light.
KERNEL_FUNCTION LightSample caustic_at(const FrameScene *scene, Real3 point, const Rays *from,
                                       Real2 u, Mask is_blurred, Mask active, Real *spread) {
    _Alignas(CACHE_LINE) Texel texels[LANES] = {0};
    LightSample ls = {.valid = mask_none()};
    if (!mask_any(photon_map_lookup(&scene->caustics.sharp, &point, &from->direction, true,
                                    mask_and_not(active, is_blurred), texels) |
                  photon_map_lookup(&scene->caustics.blurred, &point, &from->direction, false,
                                    active & is_blurred, texels)))
        return ls;
    RecordLanes texel = record_gather(texels, ints_iota());
    ls.weight = record_vector(&texel, TEXEL_COLOR);
    Real total = real3_sum(ls.weight);
    ls.valid = real_less(real_splat(1e-12f), total);
    Mask is_sharp =
        mask_and_not(ls.valid, is_blurred) & real_less(real_splat(MIN_DENOISED_CAUSTIC), total);
    if (mask_any(is_sharp))
        ls.weight = remove_noise(&scene->caustics, &point, &from->direction, ls.weight, is_sharp);
    Real inverse = 1 / real_maxf(total, 1e-12f);
    Real3 source = real3_scale(record_vector(&texel, TEXEL_SOURCE), inverse),
          offset = real3_sub(source, point);
    Real distance = real3_length(offset);
    Real deviation = real_sqrt(
        real_maxf(texel.field[TEXEL_SOURCE_SQUARED] * inverse - real3_dot(source, source), 0));
    *spread = real_minf(deviation / distance, 1);
    Mask has_direction = real_positive(real3_dot(offset, from->direction));
    ls.direction = real3_select(has_direction, real3_scale(offset, 1 / distance), from->direction);
    Real cosine = real3_dot(ls.direction, from->direction);
    Real cell = texel.field[TEXEL_PROPERTY] * inverse, u_length = 8 * (u.x + u.y);
    ls.t_max = real_min(LEAK_CELLS * cell /
                            (real_sqrt(real_maxf(1 - cosine * cosine, 0.1f)) *
                             (1 - LEAK_LENGTH_JITTER * (u_length - real_floor(u_length)))),
                        0.7f * distance - deviation);
    Mask checked = has_direction &
                   real_less(real_select(is_blurred, real_splat(MIN_CHECKED_BLURRED_CAUSTIC),
                                         real_splat(MIN_CHECKED_CAUSTIC)),
                             total) &
                   real_positive(ls.t_max);
    if (mask_any(checked)) {
        // The kernel's own width is part of that deviation.
        Real angle =
            real_minf(real_sqrt(real_maxf(deviation * deviation - cell * cell, 0)) / distance, 1);
        Rays rays = {
            from->origin,
            leak_ray_direction(ls.direction, from->direction, real_where(checked, angle), u),
            from->time};
        ls.valid = mask_and_not(ls.valid, checked) |
                   trace_unoccluded(scene, &rays, checked, ls.t_max, false);
    }
    return ls;
}

// A smooth lobe gets none: its own rays find the lights through the glass.
KERNEL_FUNCTION Contribution caustic_contribution(const FrameScene *scene,
                                                  const SurfaceInteraction *si, const Bsdf *bsdf,
                                                  const Rays *from, Real2 u, Mask after_rough,
                                                  Mask active) {
    Contribution contribution = {real3_splat(0), real3_splat(0)};
    Real spread = real_splat(0);
    LightSample ls = caustic_at(scene, point_at_mid_shutter(scene, si, from->time), from, u,
                                after_rough, active & receives_photons(&si->material), &spread);
    if (!mask_any(ls.valid))
        return contribution;
    contribution.diffuse = real3_where(ls.valid, ls.weight);
    Mask glossy = ls.valid & bsdf->has_specular;
    if (!mask_any(glossy))
        return contribution;
    glossy = mask_and_not(glossy & real_less(real_splat(ROUGH_ALPHA), bsdf->alpha),
                          after_rough & carries_photons(&si->material));
    Real3 wi = onb_to_local(&bsdf->frame, ls.direction);
    // Light from a range of directions looks like light from one on a rougher surface.
    Real alpha = real_minf(real_sqrt(bsdf->alpha * bsdf->alpha + 0.25f * spread * spread), 1);
    contribution.specular =
        real3_where(glossy, real3_mul(real3_scale(eval_microfacet_lobe(bsdf, alpha, wi).value,
                                                  FLOAT_PI / real_maxf(wi.z, 0.05f)),
                                      ls.weight));
    return contribution;
}
