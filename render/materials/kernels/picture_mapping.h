// Lays a scene's picture on a body: by a mesh's texture coordinates, as a globe on a sphere, as a
// label on a capsule or cylinder, and by box mapping on the rest, upright from outside.
#pragma once

#include "core/geom/box.h"
#include "render/materials/kernels/bump.h"
#include "render/materials/kernels/pattern_context.h"
#include "render/materials/kernels/texture_lookup.h"

typedef struct {
    UvMapping mapping;
    Mask repeats_u, repeats_v;
} PictureMapping;

// A curved surface takes the box face that is nearest to its normal.
KERNEL_INLINE UvMapping box_mapping(const PatternContext *ctx, const Texture *texture, Mask tiled) {
    Real3 n = box_face_normal(ctx->normal, real3_splat(0)), half = ctx->half;
    Mask on_x = real_positive(real_abs(n.x)), on_y = real_positive(real_abs(n.y));
    Real zero = real_splat(0), one = real_splat(1);
    Real across = real_select(tiled, one, 0.5f / real_select(on_x, half.z, half.x)),
         down = real_select(tiled, real_splat((float)texture->width / (float)texture->height),
                            0.5f / real_select(on_y, half.z, half.y));
    Real3 u = {real_select(on_y, one, n.z) * across, zero, -n.x * across},
          v = {zero, real_select(on_y, zero, -down), n.y * down};
    return (UvMapping){{0.5f + real3_dot(u, ctx->point), 0.5f + real3_dot(v, ctx->point)}, u, v};
}

KERNEL_INLINE UvMapping wrapped_mapping(const PatternContext *ctx) {
    Real3 n = ctx->normal, half = ctx->half;
    Real zero = real_splat(0), level2 = real_maxf(n.x * n.x + n.z * n.z, 1e-8f);
    Real around = 1 / (2 * FLOAT_PI * level2), down = 1 / (FLOAT_PI * real_sqrt(level2));
    UvMapping mapping = {
        equirect_uv(n),
        {n.z * around / half.x, zero, -n.x * around / half.z},
        {n.y * n.x * down / half.x, -level2 * down / half.y, n.y * n.z * down / half.z}};
    mapping.uv.y =
        real_select(ctx->is_cylindrical, 0.5f - 0.5f * ctx->point.y / half.y, mapping.uv.y);
    mapping.v_gradient =
        real3_select(ctx->is_cylindrical, (Real3){zero, -0.5f / half.y, zero}, mapping.v_gradient);
    return mapping;
}

KERNEL_INLINE PictureMapping picture_mapping(const PatternContext *ctx, const Texture *texture,
                                             Mask active) {
    Mask wrapped = ctx->is_sphere | ctx->is_cylindrical,
         tiled = mask_and_not(ctx->has_size, wrapped), by_mesh = ctx->has_uv;
    UvMapping mapping = box_mapping(ctx, texture, tiled);
    if (mask_any(wrapped & active)) {
        UvMapping around = wrapped_mapping(ctx);
        SELECT_FIELDS(wrapped, &around, &mapping);
    }
    if (mask_any(by_mesh))
        SELECT_FIELDS(by_mesh, ctx->mesh_uv, &mapping);
    return (PictureMapping){mapping, wrapped | tiled | by_mesh, tiled | by_mesh};
}

KERNEL_INLINE TexelLanes picture_filter(const PatternContext *ctx, const Texture *texture,
                                        const PictureMapping *picture, Mask active) {
    TextureQuery query = texture_query(&picture->mapping, ctx->normal, &ctx->cone);
    const Mask by_axes[] = {mask_and_not(active, picture->repeats_u),
                            mask_and_not(active & picture->repeats_u, picture->repeats_v),
                            active & picture->repeats_v};
    TexelLanes texel = {0};
    for (int axes = 0; axes <= 2; axes++) {
        if (!mask_any(by_axes[axes]))
            continue;
        TextureSampler sampler = {axes > 0 ? WRAP_REPEAT : WRAP_CLAMP,
                                  axes > 1 ? WRAP_REPEAT : WRAP_CLAMP};
        TexelLanes found = texture_filter(texture, sampler, &query, by_axes[axes]);
        SELECT_FIELDS(by_axes[axes], &found, &texel);
    }
    return texel;
}

KERNEL_INLINE TexelLanes picture_data(const PatternContext *ctx, const Texture *texture,
                                      Mask active) {
    PictureMapping picture = picture_mapping(ctx, texture, active);
    return picture_filter(ctx, texture, &picture, active);
}

KERNEL_INLINE Real3 picture_color(const PatternContext *ctx, const Texture *texture, Mask active) {
    return texel_color(picture_data(ctx, texture, active));
}

// In object space. `strength` is a height map's depth, in the context's units, or a factor on a
// normal map's slopes.
KERNEL_INLINE Bump picture_bump(const PatternContext *ctx, const Texture *texture, Real strength,
                                Mask active) {
    PictureMapping picture = picture_mapping(ctx, texture, active);
    TexelLanes texel = picture_filter(ctx, texture, &picture, active);
    if (texture->format == TEXELS_SLOPE)
        return bump_from_height(texture, texel, &picture.mapping, strength);
    Real3 right = real3_normalize(real3_reject(picture.mapping.u_gradient, ctx->normal)),
          down = real3_normalize(real3_reject(picture.mapping.v_gradient, ctx->normal));
    return bump_from_normal(texel, right, real3_scale(down, real_splat(-1)), strength);
}
