// A flat surface's pattern, averaged over the whole of a pixel that has only one ray.
#pragma once

#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/surface_interaction.h"

// Evenly spaced points alias less than jittered ones, so they are filtered as a finer grid.
enum { PATTERN_POINTS = 4, CENTRAL_GRID = 3 };

// The k-th of the points at which the pattern is evaluated: a rotated grid in the pixel and on the
// lens. Their times are evenly spaced from the ray's own.
KERNEL_INLINE CameraSample quadrature_point(const CameraSample *own, int k) {
    static const float POINTS[PATTERN_POINTS][4] = {{0.125f, 0.375f, 0.5f, 0.125f},
                                                    {0.625f, 0.125f, 0.5f, 0.625f},
                                                    {0.875f, 0.625f, 0.5f, 0.375f},
                                                    {0.375f, 0.875f, 0.5f, 0.875f}};
    const float *point = POINTS[k];
    return (CameraSample){{real_splat(point[0]), real_splat(point[1])},
                          {real_splat(point[2]), real_splat(point[3])},
                          {(own->time.x + (float)k) * (1.f / PATTERN_POINTS)}};
}

// From the hit to where another ray of its pixel meets the tangent plane, in the context's frame.
KERNEL_INLINE Real3 offset_to_sample(const FrameScene *scene, const CameraPacket *primary,
                                     const CameraSample *sample, Real distance,
                                     const SurfaceInteraction *si, const PatternContext *ctx) {
    const InstanceLanes *instance = &si->instance;
    Rays rays = camera_rays(scene, primary->x, primary->y, sample);
    Real3 start = real3_sub(real3_sub(rays.origin, si->point),
                            real3_scale(instance->velocity, rays.time - primary->rays.time));
    Real reach = -real3_dot(start, si->normal) / real3_dot(rays.direction, si->normal);
    Mask meets = real_positive(reach) & real_less(reach, 4 * distance);
    Real3 offset = onb_to_local(&instance->axes, real3_add_scaled(start, rays.direction, reach));
    return real3_where(meets, real3_scale(real3_reject(offset, ctx->normal), ctx->scale));
}

KERNEL_INLINE void average_patterns(const FrameScene *scene, const CameraPacket *primary,
                                    PatternContext ctx, Ints pattern, Real distance, Mask active,
                                    SurfaceInteraction *si) {
    Real3 centre = ctx.point, sum = real3_splat(0);
    for (int k = 0; k < PATTERN_POINTS; k++) {
        CameraSample sample = quadrature_point(&primary->camera_sample, k);
        ctx.point = clamp_pattern_point(
            real3_add(centre, offset_to_sample(scene, primary, &sample, distance, si, &ctx)));
        apply_patterns(scene, &ctx, pattern, active, si);
        sum = real3_add(sum, si->color);
    }
    si->color = real3_select(active, real3_scale(sum, real_splat(1.f / PATTERN_POINTS)), si->color);
}

// Relief is evaluated once, in the middle of the shutter interval, and filtered over the pixel.
KERNEL_INLINE void centre_context(const FrameScene *scene, const CameraPacket *primary,
                                  Real distance, const SurfaceInteraction *si,
                                  PatternContext *ctx) {
    if (scene->has_motion) {
        CameraSample middle = primary->camera_sample;
        middle.time.x = real_splat(0.5f);
        ctx->point = clamp_pattern_point(
            real3_add(ctx->point, offset_to_sample(scene, primary, &middle, distance, si, ctx)));
    }
    set_pixel_width(scene, si, ctx);
    ctx->cone.width *= CENTRAL_GRID;
    ctx->filter_width = real3_scale(ctx->filter_width, real_splat(CENTRAL_GRID));
    ctx->pixel_width = real_max(ctx->pixel_width, ctx->cone.width);
}

// Like compute_interaction, for hits on planes and boxes alone.
KERNEL_FUNCTION void compute_pixel_interaction(const FrameScene *scene, const CameraPacket *primary,
                                               Real distance, Ints body, Mask found,
                                               Real cone_width, SurfaceInteraction *si) {
    Real3 direction = primary->rays.direction;
    compute_surface(scene, &primary->rays, distance, body, found, mask_none(), cone_width, si);
    RecordLanes material_tail = record_load(scene->render_scene->materials.table.items,
                                            2 * si->shading.material + 1, found);
    Ints pattern = (Ints)material_tail.field[1], texturing = (Ints)material_tail.field[2];
    si->has_pattern = found & ints_less(ints_splat(NO_PATTERN), pattern);
    if (mask_any(si->has_pattern)) {
        const InstanceLanes *instance = &si->instance;
        Real3 local = onb_to_local(&instance->axes, real3_sub(si->point, instance->centre));
        Real3 normal =
            real3_select(si->shading.is_plane, real3_from_float3(float3_from(PLANE_NORMAL)),
                         box_face_normal(local, instance->half));
        PatternContext ctx =
            pattern_context(si, local, normal, ray_cone_at(direction, cone_width, distance));
        Mask is_flat = found & ints_have_bit(texturing, HAS_FLAT_PATTERN),
             has_relief = found & ints_have_bit(texturing, HAS_RELIEF);
        if (mask_any(is_flat))
            average_patterns(scene, primary, ctx, pattern, distance, is_flat, si);
        if (mask_any(has_relief)) {
            centre_context(scene, primary, distance, si, &ctx);
            apply_relief(scene, &ctx, pattern, si->inside, direction, has_relief, si);
        }
    }
    complete_interaction(scene, &primary->rays, distance, found, cone_width, si);
}
