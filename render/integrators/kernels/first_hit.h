// What the camera's rays see in path mode, before any light is traced. A sample's value is
//
//     glow + matte * (direct + indirect) + gloss * (its own signal)
//
// and the denoiser smooths only the three signals.
#pragma once

#include "render/accel/kernels/trace_grid.h"
#include "render/denoise/row_buffer.h"
#include "render/integrators/kernels/bsdf.h"
#include "render/integrators/kernels/surface_interaction.h"
#include "render/scene/kernels/camera.h"
#include "render/scene/kernels/environment_lookup.h"

// A body with a smaller radius, in pixels, is one of a crowd.
#define CROWD_RADIUS 1.5f

typedef struct {
    Real3 glow; // the sky, the haze, and the body's own light
    Real3 matte, gloss;
    Real3 normal, point;
    Real width; // of a pixel there, m
    Real alpha; // of the gloss
    Real smear; // in pixels; see smear_of
    Ints key;
    Mask found;
} Sight;

// At a softened edge the normal may face away from the ray; it is turned back just enough.
KERNEL_INLINE Real3 normal_in_view(const Spots *spots, Real3 toward_viewer) {
    Real least = real_below(real3_dot(spots->normal, toward_viewer), 0.1f);
    Real short_by = least - real3_dot(spots->shading_normal, toward_viewer);
    Mask turned = real_positive(short_by);
    if (!mask_any(turned))
        return spots->shading_normal;
    return real3_select(
        turned, real3_unit(real3_add_scaled(spots->shading_normal, toward_viewer, short_by)),
        spots->shading_normal);
}

KERNEL_FUNCTION void scatterer_at(const FrameScene *stage, const Spots *spots, const Rays *rays,
                                  Mask blurred, bool is_first, Mask found, Scatterer *scatterer) {
    const Looks *looks = &spots->looks;
    Stuff stuff = {
        spots->color,        looks->specular, looks->reflect,     looks->roughness, looks->metallic,
        looks->transmission, looks->ior,      spots->glass_table, spots->inside,    blurred};
    Real3 toward_viewer = real3_scale(rays->direction, real_all(-1));
    scatterer_set(scatterer, stage->render_scene->finishes.albedos.items, &stuff,
                  normal_in_view(spots, toward_viewer), toward_viewer, is_first, found);
    scatterer->folded_normal = mirrored(scatterer->axes.z, spots->normal);
}

KERNEL_INLINE Ints key_of(const Spots *spots, const Scatterer *scatterer, Real width) {
    Real radius = real3_greatest(spots->placed.half);
    Mask small = mask_without(real_less(radius, CROWD_RADIUS * width), spots->outfit.endless);
    Ints key = KEY_FIRST_BODY + KEY_A_BODY * spots->placed.body + KEY_A_FACE * spots->face;
    return ints_select(small, ints_all(KEY_CROWD), key) +
           ints_select(real_positive(scatterer->matte_chance), ints_all(KEY_MATTE), ints_all(0));
}

// Sets `spots` and `scatterer` too, if anything is found. Returns how far the rays went.
KERNEL_INLINE Real look_along(const FrameScene *stage, const Launch *launch, int grid, Sight *sight,
                              Spots *spots, Scatterer *scatterer) {
    const Heavens *heavens = &stage->render_scene->heavens;
    const Rays *rays = &launch->rays;
    Hits hits = trace_from_camera(stage, rays, launch->x, launch->y);
    Mask found = hits_found(&hits), missed = mask_without(mask_all(), found);
    Real3 sky = real3_of(0);
    if (mask_any(missed) && !stage->render_scene->plan.transparent)
        sky = sky_with_suns(heavens, rays->direction, missed);
    Real distance = real_where(found, hits.distance);
    if (!mask_any(found)) {
        *sight = (Sight){.glow = sky};
        return distance;
    }
    find_spots(stage, rays, distance, hits.body, found, sample_width(stage, distance, grid), spots);
    scatterer_at(stage, spots, rays, mask_none(), true, found, scatterer);
    Real3 glow = spots_glow(spots);
    Real clarity = real_all(1);
    if (stage->haze.per_metre > 0) {
        clarity = haze_clarity(&stage->haze, distance, spots->outfit.endless);
        glow = real3_lerp(haze_color(heavens, rays->direction), glow, clarity);
    }
    sight->glow = real3_select(found, glow, sky);
    sight->matte = real3_where(found, real3_scale(scatterer->matte_albedo, clarity));
    sight->gloss = real3_where(found, real3_scale(scatterer->gloss_albedo, clarity));
    sight->normal = real3_where(found, scatterer->axes.z);
    sight->point = spots->point;
    sight->width = pixel_width(stage, distance);
    sight->key = ints_select(found, key_of(spots, scatterer, sight->width), ints_all(KEY_SKY));
    sight->alpha = real_where(real_at_most(spots->looks.reflect, real_all(0)),
                              alpha_of(spots->looks.roughness));
    sight->smear = real_where(found, smear_of(stage, spots->point, spots->placed.drift, distance));
    sight->found = found;
    return distance;
}

KERNEL_INLINE Real3 sight_value(Real3 glow, Real3 matte, Real3 gloss,
                                const Real3 signals[SIGNALS]) {
    Real3 diffuse = real3_mul(matte, real3_add(signals[SIGNAL_DIRECT], signals[SIGNAL_INDIRECT]));
    return real3_add(real3_add(glow, diffuse), real3_mul(gloss, signals[SIGNAL_GLOSS]));
}
