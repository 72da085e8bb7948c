// Gives hits the solid textures, bumps and maps of the scene's materials.
#pragma once

#include "render/materials/kernels/relief.h"
#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/surface_detail.h"

// The denoiser gives a pixel one ray if its blur is under this, in pixels.
#define MAX_PREFILTERED_BLUR 6.f

// Solid textures are filtered over most of a pixel however many rays share it, so that they need no
// extra rays and look the same with them. Where it may have only one, that includes its blur. A
// wide cone gets their mean.
KERNEL_INLINE void set_pixel_width(const FrameScene *scene, const SurfaceInteraction *si,
                                   PatternContext *ctx) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Real distance = real3_length(si->point), pixel = pixel_footprint(scene, distance) * ctx->scale;
    ctx->cone.is_wide &= real_less(pixel, ctx->cone.width);
    Real share = real_splat(settings->grid <= 2 ? 0.85f : 0.55f);
    if (settings->denoise && settings->samples < 8 && (scene->has_motion || scene->has_aperture)) {
        Real blur = blur_in_pixels(scene, si->point, si->instance.velocity, distance);
        share = real_max(share, 0.7f * real_minf(blur, MAX_PREFILTERED_BLUR));
    }
    ctx->pixel_width = real_max(ctx->cone.width, share * pixel);
}

// One pass per distinct pattern.
KERNEL_FUNCTION void evaluate_relief(const MaterialTable *materials, const PatternContext *ctx,
                                     Ints pattern, Mask remaining, Finish *finish) {
    while (mask_any(remaining)) {
        int32_t index = pattern[mask_first(remaining)];
        Mask same = remaining & ints_equal(pattern, ints_splat(index));
        Finish one = *finish;
        relief_eval(&materials->patterns.items[index], ctx, same, &one);
        SELECT_FIELDS(same, &one, finish);
        remaining = mask_and_not(remaining, same);
    }
}

// A scene may give `shininess` apart from `roughness`, so Phong's lobe widens in proportion.
KERNEL_INLINE void vary_roughness(Real roughness, Mask active, SurfaceInteraction *si) {
    MaterialLanes *material = &si->material;
    active =
        can_roughen(material, active & real_positive(real_abs(roughness - material->roughness)));
    roughness = real_clamp(roughness, 0, 1);
    Real widening = squared(real_maxf(roughness, (float)MIN_PHONG_ROUGHNESS) /
                            real_maxf(material->roughness, (float)MIN_PHONG_ROUGHNESS));
    Real shininess = shininess_from_alpha2(widening * widening / (2 * material->shininess + 1));
    material->shininess = real_select(active, real_maxf(shininess, 0), material->shininess);
    material->roughness = real_select(active, roughness, material->roughness);
}

// The normals must already face the ray, which meets the `is_back` lanes from within.
KERNEL_INLINE void apply_relief(const FrameScene *scene, const PatternContext *ctx, Ints pattern,
                                Mask is_back, Real3 direction, Mask active,
                                SurfaceInteraction *si) {
    Finish finish = {si->color, .roughness = si->material.roughness};
    evaluate_relief(&scene->render_scene->materials, ctx, pattern, active, &finish);
    si->color = finish.color;
    active = mask_and_not(active, ctx->cone.is_wide);
    if (!mask_any(active))
        return;
    vary_roughness(finish.roughness, active, si);
    Mask is_tilted =
        real_positive(real3_sum(real3_abs(finish.bump.gradient)) + finish.bump.variance);
    finish.bump.gradient = onb_from_local(&si->instance.axes, finish.bump.gradient);
    apply_bump(scene, si, finish.bump, is_back, direction, active & is_tilted);
}
