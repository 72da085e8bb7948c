// What a material has besides a flat pattern: a solid texture, plain bumps, and maps.
#pragma once

#include "render/materials/kernels/patterns.h"
#include "render/materials/kernels/solid_texture.h"

// The same place in units of `size`, m. Where that is 0, a picture covers each face once.
KERNEL_INLINE PatternContext resized_context(const PatternContext *ctx, Real size) {
    PatternContext resized = *ctx;
    resized.has_size = real_positive(size);
    resized.scale = real_select(resized.has_size, 1 / size, real_splat(1));
    Real factor = resized.scale / ctx->scale;
    resized.point = clamp_pattern_point(real3_scale(ctx->point, factor));
    resized.half = real3_scale(ctx->half, factor);
    resized.filter_width = real3_min(real3_scale(ctx->filter_width, factor), real3_splat(1e18f));
    resized.cone.width = real_minf(ctx->cone.width * factor, 1e9f);
    resized.pixel_width = real_minf(ctx->pixel_width * factor, 1e9f);
    return resized;
}

// Bumps suit the body, or on a plane the pattern's size, which suits the view.
KERNEL_INLINE Real bump_size(const RenderPattern *pattern, const PatternContext *ctx) {
    if (pattern->detail_size > 0 && !pattern_has_maps(pattern))
        return real_splat(pattern->detail_size);
    return real_select(ctx->is_plane, real_splat(pattern->plane_map_size / 60),
                       0.12f * middle_component(ctx->half)) /
           ctx->scale;
}

// Maps line up with a picture pattern.
KERNEL_INLINE Real map_size(const RenderPattern *pattern, const PatternContext *ctx) {
    if (pattern->detail_size > 0)
        return real_splat(pattern->detail_size);
    return real_where(pattern->kind == PATTERN_IMAGE ? ctx->has_size : ctx->is_plane,
                      pattern->plane_map_size / ctx->scale);
}

KERNEL_INLINE void add_bump(Bump *sum, Bump bump) {
    *sum = (Bump){real3_add(sum->gradient, bump.gradient), sum->variance + bump.variance};
}

KERNEL_FUNCTION void apply_maps(const RenderPattern *pattern, const PatternContext *given,
                                Mask active, Finish *finish) {
    PatternContext ctx = resized_context(given, map_size(pattern, given));
    if (pattern->roughness_map)
        finish->roughness *= picture_data(&ctx, pattern->roughness_map, active).channel[1];
    if (pattern->normal_map)
        add_bump(&finish->bump,
                 picture_bump(&ctx, pattern->normal_map, real_splat(pattern->map_bump), active));
    if (!pattern->height_map)
        return;
    Mask is_tiled = mask_and_not(ctx.has_size, ctx.is_sphere | ctx.is_cylindrical);
    Real width = real_select(is_tiled, real_splat(1), 2 * middle_component(ctx.half));
    add_bump(&finish->bump, picture_bump(&ctx, pattern->height_map,
                                         HEIGHT_MAP_DEPTH * pattern->map_bump * width, active));
}

// `finish` comes with the colour so far, the material's roughness, and no bump. Through a wide cone
// only the mean colour shows.
KERNEL_INLINE void relief_eval(const RenderPattern *pattern, const PatternContext *ctx, Mask active,
                               Finish *finish) {
    Mask sharp = mask_and_not(active, ctx->cone.is_wide);
    if (pattern_is_solid(pattern->kind)) {
        KERNEL_VARIANT(solid_texture_eval)(pattern, ctx, active, finish);
    } else if (mask_any(sharp) && pattern->bump + pattern->roughness_variation > 0) {
        PatternContext bumps = resized_context(ctx, bump_size(pattern, ctx));
        KERNEL_VARIANT(noise_relief_eval)(pattern, &bumps, sharp, finish);
    }
    if (mask_any(sharp) && pattern_has_maps(pattern))
        apply_maps(pattern, ctx, sharp, finish);
}

// All of a material's appearance at a point, for baking. It must have a pattern.
KERNEL_INLINE Finish material_finish(const MaterialTable *materials, const RenderMaterial *material,
                                     const PatternContext *ctx, Real3 color, Mask active) {
    const RenderPattern *pattern = &materials->patterns.items[material->pattern];
    Finish finish = {color, .roughness = real_splat(material->roughness)};
    if (material->texturing & HAS_FLAT_PATTERN)
        finish.color = pattern_eval(materials, pattern, ctx, color, active);
    if (material->texturing & HAS_RELIEF)
        relief_eval(pattern, ctx, active, &finish);
    return finish;
}
