// Gives hits the solid textures, bumps and maps of the scene's materials.
#pragma once

#include "render/materials/kernels/relief.h"
#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/surface_detail.h"

// Solid textures are filtered over most of a pixel however many rays share it, so that they need no
// extra rays and look the same with them. A wide cone gets their mean.
KERNEL_INLINE void set_pixel_width(const FrameScene *scene, const SurfaceInteraction *si,
                                   PatternContext *ctx) {
    Real pixel = pixel_footprint(scene, real3_length(si->point)) * ctx->scale;
    float share = scene->render_scene->settings.grid <= 2 ? 0.85f : 0.55f;
    ctx->pixel_width = real_max(ctx->cone.width, share * pixel);
    ctx->cone.is_wide &= real_less(pixel, ctx->cone.width);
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
    set_roughness(si, finish.roughness,
                  active & real_positive(real_abs(finish.roughness - si->material.roughness)));
    Mask is_tilted =
        real_positive(real3_sum(real3_abs(finish.bump.gradient)) + finish.bump.variance);
    finish.bump.gradient = onb_from_local(&si->instance.axes, finish.bump.gradient);
    apply_bump(scene, si, finish.bump, is_back, direction, active & is_tilted);
}
