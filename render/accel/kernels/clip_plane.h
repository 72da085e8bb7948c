// The cutting plane: every ray misses what lies beyond it, and meets a flat face where it passes
// through a body. Planes are not cut.
#pragma once

#include "render/accel/kernels/ray.h"

// Above 0 on the side that is taken away.
KERNEL_INLINE Real cut_height(const FrameScene *stage, Real3 point) {
    return real3_dot(point, real3_all(stage->cut.normal)) - stage->cut.offset;
}

// The stretch of each ray that is on the side that stays. `enter` is 0 if it starts there.
KERNEL_INLINE Span cut_span(const FrameScene *stage, const Rays *rays) {
    Real height = cut_height(stage, rays->origin);
    Real crossing = -height / real3_dot(rays->direction, real3_all(stage->cut.normal));
    Mask crosses = real_positive(crossing) & real_less(crossing, real_all(REAL_FAR));
    Mask beyond = real_positive(height);
    return (Span){mask_without(mask_all(), mask_without(beyond, crosses)),
                  real_where(beyond & crosses, crossing),
                  real_select(mask_without(crosses, beyond), crossing, real_all(REAL_FAR))};
}

// For a convex body: a point is inside it if rays from there hit it both ways.
// It finds the body again, so that an uncut picture's caller can keep it in registers.
KERNEL_FUNCTION Real distance_to_cut(const FrameScene *stage, Ints handle, ShapeKind kind,
                                     const Rays *given, Mask active) {
    Rays rays = *given;
    Placed placed = placed_at(stage, handle, rays.time, active, active);
    Span kept = cut_span(stage, &rays);
    rays.origin = real3_add_scaled(rays.origin, rays.direction, kept.enter);
    Real far = real_all(REAL_FAR), ahead = distance_to(&placed, kind, &rays);
    Mask hit = kept.met & real_less(ahead, far);
    if (!mask_any(hit))
        return far;
    rays.direction = real3_scale(rays.direction, real_all(-1));
    Mask inside = real_less(distance_to(&placed, kind, &rays), far);
    Real distance = real_select(inside & real_positive(kept.enter), kept.enter, kept.enter + ahead);
    return real_select(hit & (inside | real_at_most(distance, kept.leave)),
                       real_min(distance, kept.leave), far);
}

// The hits that lie on a cut face.
KERNEL_INLINE Mask on_cut(const FrameScene *stage, Real3 point, Real distance) {
    Real rounding = STAGE_ROUNDING * (distance + real3_greatest(real3_abs(point)));
    return real_at_most(-rounding, cut_height(stage, point));
}
