// Ray clipping against the face planes of small convex hulls (Cyrus-Beck), a hull to each lane.
// Rays and points are in object space. At least one lane must be active.
#pragma once

#include "render/trace/kernels/instance.h"

KERNEL_INLINE Mask are_hull_kinds(Ints kinds) { return ints_less(kinds, ints_splat(0)); }

KERNEL_INLINE RecordLanes hull_record(const FrameScene *scene, Ints kinds, int32_t index,
                                      Mask active) {
    return record_load(scene->render_scene->extras.hulls.records.items, ~kinds + index, active);
}

// How far the point is outside one of a pair of planes.
KERNEL_INLINE Real plane_excess(const RecordLanes *pair, int which, Real3 point, Real size) {
    return real3_dot(record_vector(pair, 4 * which), point) - pair->field[4 * which + 3] * size;
}

// A span that starts beyond `t_max` may be missed.
KERNEL_INLINE Span hull_span(const FrameScene *scene, Ints kinds, Real3 half, const Rays *rays,
                             Real t_max, Mask active) {
    Span span = box_span(rays->origin, rays->direction, half);
    span.intersects &= active & real_positive(span.leave) & real_less_equal(span.enter, t_max);
    Mask remaining = span.intersects;
    if (!mask_any(remaining))
        return span;
    Ints pair_count = (Ints)hull_record(scene, kinds, 0, remaining).field[0];
    Real size = real3_max_component(half);
    for (int32_t index = 1; mask_any(remaining); index++) {
        RecordLanes pair = hull_record(scene, kinds, index, remaining);
        UNROLLED for (int which = 0; which < 2; which++) {
            Real inverse =
                real_safe_inverse(real3_dot(record_vector(&pair, 4 * which), rays->direction));
            Real t = -plane_excess(&pair, which, rays->origin, size) * inverse;
            Mask leaves = real_positive(inverse);
            span.enter =
                real_select(mask_and_not(remaining, leaves), real_max(span.enter, t), span.enter);
            span.leave = real_select(remaining & leaves, real_min(span.leave, t), span.leave);
        }
        span.intersects &= real_less_equal(span.enter, span.leave) & real_positive(span.leave);
        remaining = span.intersects & ints_less(ints_splat(index), pair_count);
    }
    return span;
}

typedef struct {
    Real3 normal;
    Ints label;
} HullFaceLanes;

// The face that the point is furthest outside.
KERNEL_INLINE HullFaceLanes hull_face_at(const FrameScene *scene, Ints kinds, Real3 half,
                                         Real3 point, Mask remaining) {
    RecordLanes header = hull_record(scene, kinds, 0, remaining);
    Real size = real3_max_component(half), max_excess = real_splat(-REAL_FAR);
    HullFaceLanes face = {real3_splat(0), ints_splat(0)};
    for (int32_t index = 0; mask_any(remaining); index++) {
        RecordLanes pair = hull_record(scene, kinds, 1 + index, remaining);
        Ints labels = (Ints)header.field[1 + index / PAIRS_PER_LABEL_WORD] >>
                      4 * (index % PAIRS_PER_LABEL_WORD);
        UNROLLED for (int which = 0; which < 2; which++) {
            Real excess = plane_excess(&pair, which, point, size);
            Mask is_further = remaining & real_less(max_excess, excess);
            max_excess = real_max(max_excess, excess);
            face.normal = real3_select(is_further, record_vector(&pair, 4 * which), face.normal);
            face.label = ints_select(is_further, labels >> 2 * which & 3, face.label);
        }
        remaining &= ints_less(ints_splat(index + 1), (Ints)header.field[0]);
    }
    return face;
}
