// Clip plane for cutaway views: rays miss whatever lies beyond it, and hit a flat cap where it
// passes through a body. Planes are not clipped.
#pragma once

#include "render/trace/kernels/instance.h"

// Signed distance, positive on the removed side.
KERNEL_INLINE Real clip_distance(const FrameScene *scene, Real3 point) {
    return real3_dot(point, real3_from_float3(scene->cut.normal)) - scene->cut.offset;
}

// The interval of each ray on the kept side. `enter` is 0 if it starts there.
KERNEL_INLINE Span clip_span(const FrameScene *scene, const Rays *rays) {
    Real distance = clip_distance(scene, rays->origin);
    Real crossing = -distance / real3_dot(rays->direction, real3_from_float3(scene->cut.normal));
    Mask crosses = real_positive(crossing) & real_less(crossing, real_splat(REAL_FAR));
    Mask clipped = real_positive(distance);
    return (Span){mask_and_not(mask_all(), mask_and_not(clipped, crosses)),
                  real_where(clipped & crosses, crossing),
                  real_select(mask_and_not(crosses, clipped), crossing, real_splat(REAL_FAR))};
}

// The part of a convex shape's span that is within `kept`.
KERNEL_INLINE Span span_clipped(Span span, Span kept) {
    span.enter =
        real_select(real_positive(kept.enter), real_max(span.enter, kept.enter), span.enter);
    span.leave = real_min(span.leave, kept.leave);
    span.intersects &= kept.intersects & real_less_equal(span.enter, span.leave);
    return span;
}

// For a convex shape: a point is inside it if rays from there hit it in both directions.
// It reloads the instance, so that the caller's can stay in registers when there is no clipping.
KERNEL_FUNCTION Real intersect_clipped(const FrameScene *scene, Ints handle, ShapeKind kind,
                                       const Rays *input, Mask active) {
    Rays rays = *input;
    InstanceLanes instance = instance_load(scene, handle, rays.time, active, active);
    Span kept = clip_span(scene, &rays);
    rays.origin = real3_add_scaled(rays.origin, rays.direction, kept.enter);
    Real far = real_splat(REAL_FAR), ahead = intersect_primitive(&instance, kind, &rays);
    Mask hit = kept.intersects & real_less(ahead, far);
    if (!mask_any(hit))
        return far;
    rays.direction = real3_scale(rays.direction, real_splat(-1));
    Mask inside = real_less(intersect_primitive(&instance, kind, &rays), far);
    Real distance = real_select(inside & real_positive(kept.enter), kept.enter, kept.enter + ahead);
    return real_select(hit & (inside | real_less_equal(distance, kept.leave)),
                       real_min(distance, kept.leave), far);
}

// The hits that lie on a cap.
KERNEL_INLINE Mask on_clip_plane(const FrameScene *scene, Real3 point, Real distance) {
    Real tolerance = RAY_EPSILON * (distance + real3_max_component(real3_abs(point)));
    return real_less_equal(-tolerance, clip_distance(scene, point));
}
