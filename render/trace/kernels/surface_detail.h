// Bump and roughness that vary over a surface, for both integrators.
#pragma once

#include "render/materials/kernels/bump.h"
#include "render/trace/kernels/surface.h"

// Phong's lobe of exponent n is about as wide as a microfacet lobe of alpha^2 = 1 / (2 n + 1).
KERNEL_INLINE Real shininess_from_alpha2(Real alpha2) { return 0.5f / alpha2 - 0.5f; }

// Smooth glass has no albedo table to be rough with.
KERNEL_INLINE Mask can_roughen(const MaterialLanes *material, Mask active) {
    return mask_and_not(active, mask_and_not(real_positive(material->transmission),
                                             real_positive(material->roughness)));
}

KERNEL_INLINE void set_roughness(SurfaceInteraction *si, Real roughness, Mask active) {
    MaterialLanes *material = &si->material;
    active = can_roughen(material, active);
    roughness = real_clamp(roughness, 0, 1);
    material->roughness = real_select(active, roughness, material->roughness);
    Real alpha = squared(real_maxf(roughness, (float)MIN_PHONG_ROUGHNESS));
    material->shininess =
        real_select(active, shininess_from_alpha2(alpha * alpha), material->shininess);
}

// Relief that is too fine to see becomes roughness, or it would sparkle (Toksvig, "Mipmapping
// normal maps", 2005). Phong's highlight is not normalized, so it is dimmed as it widens.
KERNEL_INLINE void add_slope_variance(const FrameScene *scene, Real variance, Mask active,
                                      SurfaceInteraction *si) {
    MaterialLanes *material = &si->material;
    active = can_roughen(material, active & real_positive(variance));
    if (!mask_any(active))
        return;
    Real alpha2 = real_minf(squared(squared(material->roughness)) + variance, 1);
    material->roughness = real_select(active, real_sqrt(real_sqrt(alpha2)), material->roughness);
    if (scene->render_scene->settings.mode != MODE_PHONG)
        return;
    Real before = material->shininess;
    Real after =
        real_max(shininess_from_alpha2(1 / (2 * before + 1) + variance), real_minf(before, 1));
    material->specular =
        real_select(active, material->specular * (after + 1) / (before + 1), material->specular);
    si->highlight_share = real_select(active, (after + 1) / (before + 1), si->highlight_share);
    material->shininess = real_select(active, after, before);
}

// Turns `bumped` back until the ray's reflection clears the surface, which would show black.
KERNEL_INLINE Real3 keep_reflection_above(Real3 bumped, Real3 normal, Real3 direction) {
    Real cosine = -real3_dot(direction, normal);
    Real3 mirrored = mirror_direction(direction, bumped);
    Real deficit = real_minf(0.9f * cosine, 0.02f) - real3_dot(mirrored, normal);
    Mask dips = real_positive(deficit) & real_positive(cosine);
    if (!mask_any(dips))
        return bumped;
    mirrored = real3_normalize(real3_add_scaled(mirrored, normal, deficit));
    return real3_select(dips, real3_normalize(real3_sub(mirrored, direction)), bumped);
}

// The bump is in world axes. The normals must already face the ray, which meets the `is_back`
// lanes from within.
KERNEL_INLINE void apply_bump(const FrameScene *scene, SurfaceInteraction *si, Bump bump,
                              Mask is_back, Real3 direction, Mask active) {
    Real3 normal = si->shading_normal, slope = real3_reject(bump.gradient, normal);
    Mask tilted = active & real_less(real3_dot(slope, slope), real_splat(1e12f));
    Real3 bumped = real3_normalize(
        real3_add_scaled(normal, slope, real_select(is_back, real_splat(1), real_splat(-1))));
    si->shading_normal =
        real3_select(tilted, keep_reflection_above(bumped, normal, direction), normal);
    si->is_bumped |= tilted;
    add_slope_variance(scene, bump.variance, active, si);
}

// Bumps that face a low light would be bright right up to the terminator, so they shade each other
// (Chiang et al., "Taming the shadow terminator", 2019). It is 1 where there are none.
KERNEL_INLINE Real bump_shadowing(const SurfaceInteraction *si, Real3 to_light) {
    Real lit = real3_dot(si->shading_normal, to_light) * real3_dot(si->shading_normal, si->normal);
    Real g = real_clamp(real3_dot(si->normal, to_light) / real_maxf(lit, 1e-6f), 0, 1);
    return real_select(si->is_bumped, g + g * g * (1 - g), real_splat(1));
}
