// Primary hits in path mode, and their features (AOVs) for the denoiser. A sample's radiance is
//     emission + diffuse * (direct + indirect) + specular * (the specular signal)
// and the denoiser filters only the three signals.
#pragma once

#include "render/film/row_buffer.h"
#include "render/materials/kernels/bsdf.h"
#include "render/scene/kernels/camera.h"
#include "render/scene/kernels/environment_lookup.h"
#include "render/trace/kernels/surface_interaction.h"
#include "render/trace/kernels/trace_grid.h"

// Bodies with a smaller radius, in pixels, all share KEY_SUBPIXEL.
#define SUBPIXEL_RADIUS 1.5f

typedef struct {
    Real3 emission; // the sky, the fog, and the body's own emission
    Real3 diffuse, specular;
    Real3 normal, point;
    Real footprint; // of a pixel there, m
    Real alpha;     // of the specular lobe
    Real blur;      // in pixels; see blur_in_pixels
    Ints key;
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

KERNEL_FUNCTION void bsdf_at(const FrameScene *scene, const SurfaceInteraction *si,
                             const Rays *rays, Mask regularized, bool is_primary, Mask found,
                             Bsdf *bsdf) {
    const MaterialLanes *material = &si->material;
    BsdfParams params = {si->color,
                         material->specular,
                         material->reflect,
                         material->roughness,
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
    Ints key = KEY_FIRST_BODY + KEY_BODY_STRIDE * si->instance.body + KEY_FACE_STRIDE * si->face;
    return ints_select(small, ints_splat(KEY_SUBPIXEL), key) +
           ints_select(real_positive(bsdf->diffuse_prob), ints_splat(KEY_DIFFUSE), ints_splat(0));
}

// Also sets `si` and `bsdf`, if any ray hits. Returns the hit distances.
KERNEL_INLINE Real trace_first_hit(const FrameScene *scene, const CameraPacket *primary, int grid,
                                   FirstHit *first_hit, SurfaceInteraction *si, Bsdf *bsdf) {
    const Environment *environment = &scene->render_scene->environment;
    const Rays *rays = &primary->rays;
    HitLanes hits = trace_primary(scene, rays, primary->x, primary->y);
    Mask found = hits_found(&hits), missed = mask_and_not(mask_all(), found);
    Real3 sky = real3_splat(0);
    if (mask_any(missed) && !scene->render_scene->settings.transparent)
        sky = environment_with_suns(environment, rays->direction, missed);
    Real distance = real_where(found, hits.distance);
    if (!mask_any(found)) {
        *first_hit = (FirstHit){.emission = sky};
        return distance;
    }
    compute_interaction(scene, rays, distance, hits.body, found,
                        sample_footprint(scene, distance, grid), si);
    bsdf_at(scene, si, rays, mask_none(), true, found, bsdf);
    Real3 emission = emitted_radiance(si);
    Real transmittance = real_splat(1);
    if (scene->fog.density > 0) {
        transmittance = fog_transmittance(&scene->fog, distance, si->shading.is_plane);
        emission = real3_lerp(fog_color(environment, rays->direction), emission, transmittance);
    }
    first_hit->emission = real3_select(found, emission, sky);
    first_hit->diffuse = real3_where(found, real3_scale(bsdf->diffuse_albedo, transmittance));
    first_hit->specular = real3_where(found, real3_scale(bsdf->specular_albedo, transmittance));
    if (scene->any_absorption) {
        first_hit->emission = real3_mul(first_hit->emission, si->transmittance);
        first_hit->diffuse = real3_mul(first_hit->diffuse, si->transmittance);
        first_hit->specular = real3_mul(first_hit->specular, si->transmittance);
    }
    first_hit->normal = real3_where(found, bsdf->frame.z);
    first_hit->point = si->point;
    first_hit->footprint = pixel_footprint(scene, distance);
    first_hit->key =
        ints_select(found, surface_key(si, bsdf, first_hit->footprint), ints_splat(KEY_SKY));
    first_hit->alpha = real_where(real_less_equal(si->material.reflect, real_splat(0)),
                                  roughness_to_alpha(si->material.roughness));
    Real3 velocity = instance_point_velocity(scene, &si->instance, si->shading.handle, si->point,
                                             rays->time, found);
    first_hit->blur = real_where(found, blur_in_pixels(scene, si->point, velocity, distance));
    first_hit->found = found;
    return distance;
}

KERNEL_INLINE Real3 remodulate(Real3 emission, Real3 diffuse, Real3 specular,
                               const Real3 signals[SIGNALS]) {
    Real3 diffuse_radiance =
        real3_mul(diffuse, real3_add(signals[SIGNAL_DIRECT], signals[SIGNAL_INDIRECT]));
    return real3_add(real3_add(emission, diffuse_radiance),
                     real3_mul(specular, signals[SIGNAL_SPECULAR]));
}
