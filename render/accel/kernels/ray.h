// Rays, and where bodies are at each ray's own time.
#pragma once

#include "core/geom/box.h"
#include "core/geom/plane.h"
#include "core/geom/sphere.h"
#include "render/kernel.h"

typedef struct {
    Real3 origin, direction; // the direction has length 1
    Real time;               // in slices since the shutter opened; valid even in idle lanes
} Rays;

enum { NO_BODY = -1 };

typedef struct {
    Real3 centre, drift, half;
    Axes axes;
    Ints body;
} Placed;

// The index of a Placing's first Record.
KERNEL_INLINE Ints placing_index(Ints handle, Real time) {
    return (handle & ~HANDLE_SLICED) + (2 * ints_from_real(time) & -(handle & HANDLE_SLICED));
}

// Enough for a sphere.
KERNEL_INLINE Placed placed_from(const Record *front) {
    return (Placed){.centre = record_vector(front, 0),
                    .drift = record_vector(front, 3),
                    .half = real3_repeat(front->field[6]),
                    .body = (Ints)front->field[7]};
}

KERNEL_INLINE Placed placed_in_motion(const Record *front, Ints handle, Real time) {
    Placed placed = placed_from(front);
    Real within = time - real_from_ints(ints_from_real(time) & -(handle & HANDLE_SLICED));
    placed.centre = real3_add_scaled(placed.centre, record_vector(front, 3), within);
    return placed;
}

KERNEL_INLINE void add_axes(Placed *placed, const Record *back) {
    Real3 x = record_vector(back, 0), y = record_vector(back, 3);
    placed->axes = (Axes){x, y, real3_cross(x, y)};
    placed->half.y = back->field[6];
    placed->half.z = back->field[7];
}

// Every lane must have a true handle.
KERNEL_INLINE Placed placed_for_each(const FrameScene *stage, ShapeKind kind, Ints handle,
                                     Real time) {
    Ints index = placing_index(handle, time);
    Record front = record_for_each(stage->placings.items, index);
    Placed placed = placed_in_motion(&front, handle, time);
    if (kind != SHAPE_SPHERE) {
        Record back = record_for_each(stage->placings.items, index + 1);
        add_axes(&placed, &back);
    }
    return placed;
}

KERNEL_INLINE Placed placed_for_all(const FrameScene *stage, ShapeKind kind, uint32_t handle,
                                    Real time) {
    if (handle & HANDLE_SLICED)
        return placed_for_each(stage, kind, ints_all((int32_t)handle), time);
    Record front = record_for_all(stage->placings.items, handle);
    Record back = record_for_all(stage->placings.items, handle + 1);
    Placed placed = placed_from(&front);
    if (kind != SHAPE_PLANE && stage->anything_moves)
        placed.centre = real3_add_scaled(placed.centre, record_vector(&front, 3), time);
    if (kind != SHAPE_SPHERE)
        add_axes(&placed, &back);
    return placed;
}

// For bodies of any shapes. Lanes outside `turned` may get no axes.
KERNEL_INLINE Placed placed_at(const FrameScene *stage, Ints handle, Real time, Mask active,
                               Mask turned) {
    Ints index = placing_index(handle, time);
    Record front = record_at(stage->placings.items, index, active);
    Placed placed = placed_in_motion(&front, handle, time);
    if (mask_any(turned)) {
        Record back = record_at(stage->placings.items, index + 1, active);
        add_axes(&placed, &back);
    }
    return placed;
}

// How far each ray goes before it meets the body, or REAL_FAR.
KERNEL_INLINE Real distance_to(const Placed *placed, ShapeKind kind, const Rays *rays) {
    Real3 origin = real3_sub(rays->origin, placed->centre);
    if (kind == SHAPE_PLANE)
        return plane_first_hit(origin, rays->direction, placed->axes.y);
    if (kind == SHAPE_BOX)
        return span_first_hit(box_span(into_axes(&placed->axes, origin),
                                       into_axes(&placed->axes, rays->direction), placed->half));
    Span span = sphere_span(origin, rays->direction, placed->half.x);
    return mask_any(span.met) ? span_first_hit(span) : real_all(REAL_FAR);
}
