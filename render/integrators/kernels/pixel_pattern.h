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

// Follows each point's ray to the tangent plane.
KERNEL_INLINE void average_patterns(const FrameScene *scene, const CameraPacket *primary,
                                    Ints pattern, Real distance, Real cone_width,
                                    SurfaceInteraction *si) {
    const InstanceLanes *instance = &si->instance;
    Real3 local = onb_to_local(&instance->axes, real3_sub(si->point, instance->centre));
    Real3 normal = real3_select(si->shading.is_plane, real3_from_float3(float3_from(PLANE_NORMAL)),
                                box_face_normal(local, instance->half));
    PatternContext ctx = pattern_context(
        si, local, normal, ray_cone_at(primary->rays.direction, cone_width, distance));
    Real3 centre = ctx.point, sum = real3_splat(0);
    Real scale = real_select(ctx.has_size, si->shading.pattern_scale, real_splat(1));
    for (int k = 0; k < PATTERN_POINTS; k++) {
        CameraSample sample = quadrature_point(&primary->camera_sample, k);
        Rays rays = camera_rays(scene, primary->x, primary->y, &sample);
        Real3 start = real3_sub(real3_sub(rays.origin, si->point),
                                real3_scale(instance->velocity, rays.time - primary->rays.time));
        Real reach = -real3_dot(start, si->normal) / real3_dot(rays.direction, si->normal);
        Mask meets = real_positive(reach) & real_less(reach, 4 * distance);
        Real3 offset =
            onb_to_local(&instance->axes, real3_add_scaled(start, rays.direction, reach));
        offset = real3_where(meets, real3_scale(real3_reject(offset, normal), scale));
        ctx.point =
            real3_min(real3_max(real3_add(centre, offset), real3_splat(-2e5f)), real3_splat(2e5f));
        apply_patterns(scene, &ctx, pattern, si->has_pattern, si);
        sum = real3_add(sum, si->color);
    }
    si->color = real3_select(si->has_pattern, real3_scale(sum, real_splat(1.f / PATTERN_POINTS)),
                             si->color);
}

// Like compute_interaction, for hits on planes and boxes alone.
KERNEL_FUNCTION void compute_pixel_interaction(const FrameScene *scene, const CameraPacket *primary,
                                               Real distance, Ints body, Mask found,
                                               Real cone_width, SurfaceInteraction *si) {
    compute_surface(scene, &primary->rays, distance, body, found, mask_none(), cone_width, si);
    Ints pattern = (Ints)record_load(scene->render_scene->materials.table.items,
                                     2 * si->shading.material + 1, found)
                       .field[1];
    si->has_pattern = found & ints_less(ints_splat(NO_PATTERN), pattern);
    if (mask_any(si->has_pattern))
        average_patterns(scene, primary, pattern, distance, cone_width, si);
    complete_interaction(scene, &primary->rays, distance, found, cone_width, si);
}
