// Primary hits in path mode, and their features (AOVs) for the denoiser. A sample's radiance is
//     emission + diffuse * (direct + indirect) + specular * (the specular signal)
// and the denoiser filters only the three signals.
#pragma once

#include "render/film/row_buffer.h"
#include "render/integrators/kernels/pixel_pattern.h"
#include "render/materials/kernels/bsdf.h"
#include "render/scene/kernels/camera.h"
#include "render/scene/kernels/environment_lookup.h"
#include "render/trace/kernels/surface_interaction.h"
#include "render/trace/kernels/trace_grid.h"

// Bodies with a smaller radius, in pixels, all share KEY_SUBPIXEL.
#define SUBPIXEL_RADIUS 1.5f

typedef struct {
    Ints key;
    Real3 normal;
} SurfaceGuide;

typedef struct {
    Real3 emission; // the sky, the fog, and the body's own emission
    Real3 diffuse, specular;
    Real3 transmittance; // from the surface to the camera
    // Of the surface whose diffuse light this is, and of the first one. They differ in and behind
    // mirrors and glass.
    SurfaceGuide guides[GUIDE_SURFACES];
    Real3 point;
    Real footprint; // of a pixel there, m
    Real alpha;     // of the specular lobe
    Real blur;      // in pixels; see blur_in_pixels
    Real weight;    // in its pixel's mean; see emitter_weight
    Mask found;
} FirstHit;

// At a bevelled edge the shading normal may face away from the ray; it is bent back just enough.
KERNEL_INLINE Real3 visible_shading_normal(const SurfaceInteraction *si, Real3 wo) {
    Real min_cosine = real_minf(real3_dot(si->normal, wo), 0.1f);
    Real deficit = min_cosine - real3_dot(si->shading_normal, wo);
    Mask bent = real_positive(deficit);
    if (!mask_any(bent))
        return si->shading_normal;
    return real3_select(bent, real3_normalize(real3_add_scaled(si->shading_normal, wo, deficit)),
                        si->shading_normal);
}

// Rays along a pixel's side, where the denoiser adds its own.
KERNEL_INLINE int supersampled_grid(const ResolvedSettings *settings) {
    return settings->grid > 4 ? settings->grid : 4;
}

// Specular antialiasing (Kaplanyan et al., "Filtering distributions of normals for shading
// antialiasing", 2016). A glint on a small ball would fall between the rays, and sparkle or be
// clamped, so the ball is as much rougher as its normal turns from one ray to the next.
KERNEL_INLINE Real antialiased_roughness(const FrameScene *scene, const SurfaceInteraction *si) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Real roughness = si->material.roughness;
    if (!settings->denoise || !scene->render_scene->materials.any_specular ||
        !mask_any(si->shading.is_sphere))
        return roughness;
    Real spacing =
        pixel_footprint(scene, real3_length(si->point)) / (float)supersampled_grid(settings);
    Real turn = real_minf(0.3f * spacing / si->instance.half.x, 0.09f),
         alpha = roughness * roughness;
    // Smooth glass has no albedo table to be rough with.
    Mask widened = mask_and_not(si->shading.is_sphere, real_positive(si->material.transmission));
    return real_select(widened, real_sqrt(real_max(alpha, turn)), roughness);
}

KERNEL_FUNCTION void bsdf_at(const FrameScene *scene, const SurfaceInteraction *si,
                             const Rays *rays, Mask regularized, bool is_primary, Mask found,
                             Bsdf *bsdf) {
    const MaterialLanes *material = &si->material;
    BsdfParams params = {si->color,
                         material->specular,
                         material->reflect,
                         is_primary ? antialiased_roughness(scene, si) : material->roughness,
                         material->metallic,
                         material->transmission,
                         si->eta,
                         real3_scale(si->tint, radiance_scale(si)),
                         regularized};
    Real3 wo = real3_scale(rays->direction, real_splat(-1));
    bsdf_init(bsdf, scene->render_scene->materials.albedos.items, &params,
              visible_shading_normal(si, wo), wo, is_primary, found);
    bsdf->folded_normal = mirror_direction(bsdf->frame.z, si->normal);
}

KERNEL_INLINE Ints surface_key(const SurfaceInteraction *si, const Bsdf *bsdf, Real footprint) {
    Real radius = real3_max_component(si->instance.half);
    Mask small = mask_and_not(real_less(radius, SUBPIXEL_RADIUS * footprint), si->shading.is_plane);
    Ints key = KEY_FIRST_BODY + KEY_BODY_STRIDE * si->instance.body + KEY_FACE_STRIDE * si->face +
               ints_select(si->is_prefiltered, ints_splat(KEY_PREFILTERED), ints_splat(0));
    return ints_select(small, ints_splat(KEY_SUBPIXEL), key) +
           ints_select(real_positive(bsdf->diffuse_prob), ints_splat(KEY_DIFFUSE), ints_splat(0));
}

KERNEL_INLINE SurfaceGuide surface_guide(const SurfaceInteraction *si, const Bsdf *bsdf,
                                         Real footprint, Mask found) {
    return (SurfaceGuide){ints_select(found, surface_key(si, bsdf, footprint), ints_splat(KEY_SKY)),
                          real3_where(found, bsdf->frame.z)};
}

// A bright emitter would saturate every pixel that it touches, and have a jagged outline. So its
// samples count for less, much as if they were tone mapped before the mean (Karis, "Tone mapping",
// 2013). A small or blurred one keeps its weight, since its brightness is all that shows of it.
KERNEL_INLINE Real emitter_weight(const FrameScene *scene, const SurfaceInteraction *si,
                                  const FirstHit *first_hit, Mask found) {
    Mask emits = found & real_positive(si->material.emission) &
                 mask_if(scene->render_scene->settings.filmic);
    if (!mask_any(emits))
        return real_splat(1);
    Real3 half = si->instance.half;
    Real middle = real3_sum(half) - real3_max_component(half) - real3_min_component(half);
    Real size = real_clamp(middle / first_hit->footprint - SUBPIXEL_RADIUS, 0, 1);
    Real sharpness = real_select(si->shading.is_plane, real_splat(1), size) *
                     real_clamp(2 - first_hit->blur, 0, 1);
    Real peak = real3_max_component(real3_mul(emitted_radiance(si), first_hit->transmittance));
    return real_select(emits, real_pow(1 / real_clamp(peak, 1, 1e6f), sharpness), real_splat(1));
}

// The features that only the denoiser and emitter_weight need.
KERNEL_INLINE void set_guides(const FrameScene *scene, const SurfaceInteraction *si,
                              const Bsdf *bsdf, Real distance, Real time, Mask found,
                              FirstHit *first_hit) {
    first_hit->point = si->point;
    first_hit->footprint = pixel_footprint(scene, distance);
    first_hit->guides[SURFACE_DIFFUSE] = first_hit->guides[SURFACE_SPECULAR] =
        surface_guide(si, bsdf, first_hit->footprint, found);
    first_hit->alpha = real_where(real_less_equal(si->material.reflect, real_splat(0)),
                                  roughness_to_alpha(si->material.roughness));
    Real3 velocity =
        instance_point_velocity(scene, &si->instance, si->shading.handle, si->point, time, found);
    first_hit->blur = real_where(found, blur_in_pixels(scene, si->point, velocity, distance));
    first_hit->weight = emitter_weight(scene, si, first_hit, found);
}

// Also sets `si` and `bsdf`, if any ray hits. Returns how far the rays go.
KERNEL_INLINE Real trace_first_hit(const FrameScene *scene, const CameraPacket *primary, int grid,
                                   FirstHit *first_hit, SurfaceInteraction *si, Bsdf *bsdf) {
    const Environment *environment = &scene->render_scene->environment;
    const Rays *rays = &primary->rays;
    HitLanes hits = trace_primary(scene, rays, primary->x, primary->y);
    Mask found = hits_found(&hits), missed = mask_and_not(mask_all(), found);
    Real3 sky = real3_splat(0);
    if (mask_any(missed) && !scene->render_scene->settings.transparent)
        sky = environment_with_suns(environment, &scene->fog, rays->direction, missed);
    Real distance = real_where(found, hits.distance);
    if (!mask_any(found)) {
        *first_hit = (FirstHit){.emission = sky, .weight = real_splat(1)};
        return hits.distance;
    }
    Real cone_width = sample_footprint(scene, distance, grid);
    if (primary->is_central)
        compute_pixel_interaction(scene, primary, distance, hits.body, found, cone_width, si);
    else
        compute_interaction(scene, rays, distance, hits.body, found, cone_width, si);
    bsdf_at(scene, si, rays, mask_none(), true, found, bsdf);
    Real3 emission = emitted_radiance(si);
    Real transmittance = real_splat(1);
    if (scene->fog.density > 0)
        transmittance = apply_fog(environment, &scene->fog, rays->direction, distance,
                                  si->shading.is_plane, &emission);
    first_hit->transmittance = real3_where(found, real3_scale(si->transmittance, transmittance));
    first_hit->emission = real3_select(found, real3_mul(emission, si->transmittance), sky);
    first_hit->diffuse =
        real3_where(found, real3_mul(bsdf->diffuse_albedo, first_hit->transmittance));
    first_hit->specular =
        real3_where(found, real3_mul(bsdf->specular_albedo, first_hit->transmittance));
    first_hit->weight = real_splat(1);
    if (scene->render_scene->settings.denoise || scene->render_scene->materials.any_emission)
        set_guides(scene, si, bsdf, distance, rays->time, found, first_hit);
    first_hit->found = found;
    return hits.distance;
}

// The part of the radiance that extra camera rays can find without bouncing.
KERNEL_INLINE Real3 remodulate_direct(Real3 emission, Real3 diffuse, Real3 direct) {
    return real3_add(emission, real3_mul(diffuse, direct));
}

KERNEL_INLINE Real3 remodulate_indirect(Real3 diffuse, Real3 specular,
                                        const Real3 signals[SIGNALS]) {
    return real3_add(real3_mul(diffuse, signals[SIGNAL_INDIRECT]),
                     real3_mul(specular, signals[SIGNAL_SPECULAR]));
}
