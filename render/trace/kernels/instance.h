// Instance transforms at each ray's own time, and ray intersection with spheres, boxes and planes.
#pragma once

#include "core/geom/box.h"
#include "core/geom/plane.h"
#include "core/geom/sphere.h"
#include "render/base/kernels/ray.h"
#include "render/scene/frame_scene.h"

enum { NO_BODY = -1 };

typedef struct {
    Real3 centre, velocity, half;
    Onb axes;
    Ints body;
} InstanceLanes;

// The index of an InstanceTransform's first record.
KERNEL_INLINE Ints transform_index(Ints handle, Real time) {
    return (handle & ~HANDLE_SLICED) + (2 * ints_from_real(time) & -(handle & HANDLE_SLICED));
}

// Enough for a sphere.
KERNEL_INLINE InstanceLanes instance_from_record(const RecordLanes *first_half) {
    return (InstanceLanes){.centre = record_vector(first_half, 0),
                           .velocity = record_vector(first_half, 3),
                           .half = real3_from_real(first_half->field[6]),
                           .body = (Ints)first_half->field[7]};
}

KERNEL_INLINE InstanceLanes instance_at_time(const RecordLanes *first_half, Ints handle,
                                             Real time) {
    InstanceLanes instance = instance_from_record(first_half);
    Real slice_time = time - real_from_ints(ints_from_real(time) & -(handle & HANDLE_SLICED));
    instance.centre = real3_add_scaled(instance.centre, record_vector(first_half, 3), slice_time);
    return instance;
}

KERNEL_INLINE void instance_set_axes(InstanceLanes *instance, const RecordLanes *second_half) {
    Real3 x = record_vector(second_half, 0), y = record_vector(second_half, 3);
    instance->axes = (Onb){x, y, real3_cross(x, y)};
    instance->half.y = second_half->field[6];
    instance->half.z = second_half->field[7];
}

// Each lane's SliceSpin. At least one lane must be `sliced`.
KERNEL_INLINE RecordLanes spin_load(const FrameScene *scene, Ints handle, Real time, Mask sliced) {
    return record_load(scene->spins.items, transform_index(handle, time) >> 1, sliced);
}

// The cosine and sine of the angle turned since the middle of the slice.
KERNEL_INLINE Real2 spin_angle(const RecordLanes *spin, Real time) {
    return real_cos_sin_turns(spin->field[6] *
                              (time - real_from_ints(ints_from_real(time)) - 0.5f));
}

// How far a rotation by the angle with that cosine and sine moves a vector (Rodrigues' formula).
KERNEL_INLINE Real3 rotation_offset(Real3 vector, Real3 axis, Real2 angle) {
    Real3 tangent = real3_cross(axis, vector);
    return real3_add_scaled(real3_scale(tangent, angle.y), real3_cross(axis, tangent), 1 - angle.x);
}

// Turns the instances that spin, from the middle of their time slices to the rays' times.
KERNEL_INLINE void instance_apply_spin(const FrameScene *scene, Ints handle, Real time, Mask active,
                                       bool has_axes, InstanceLanes *instance) {
    Mask spins = active & real_less(instance->half.x, real_splat(0));
    if (__builtin_expect(!mask_any(spins), 1))
        return;
    RecordLanes spin = spin_load(scene, handle, time, spins);
    Real3 axis = record_vector(&spin, 0);
    Real2 angle = spin_angle(&spin, time);
    instance->half.x = real_abs(instance->half.x);
    instance->centre = real3_select(
        spins, real3_add(instance->centre, rotation_offset(record_vector(&spin, 3), axis, angle)),
        instance->centre);
    if (!has_axes) {
        instance->half = real3_from_real(instance->half.x);
        return;
    }
    Real3 x = instance->axes.x, y = instance->axes.y;
    x = real3_select(spins, real3_add(x, rotation_offset(x, axis, angle)), x);
    y = real3_select(spins, real3_add(y, rotation_offset(y, axis, angle)), y);
    instance->axes = (Onb){x, y, real3_cross(x, y)};
}

// Every lane must have a valid handle.
KERNEL_INLINE InstanceLanes instance_gather(const FrameScene *scene, ShapeKind kind, Ints handle,
                                            Real time) {
    Ints index = transform_index(handle, time);
    RecordLanes first_half = record_gather(scene->transforms.items, index);
    InstanceLanes instance = instance_at_time(&first_half, handle, time);
    if (kind != SHAPE_SPHERE) {
        RecordLanes second_half = record_gather(scene->transforms.items, index + 1);
        instance_set_axes(&instance, &second_half);
    }
    instance_apply_spin(scene, handle, time, mask_all(), kind != SHAPE_SPHERE, &instance);
    return instance;
}

KERNEL_INLINE InstanceLanes instance_broadcast(const FrameScene *scene, ShapeKind kind,
                                               uint32_t handle, Real time) {
    if (handle & HANDLE_SLICED)
        return instance_gather(scene, kind, ints_splat((int32_t)handle), time);
    RecordLanes first_half = record_broadcast(scene->transforms.items, handle);
    RecordLanes second_half = record_broadcast(scene->transforms.items, handle + 1);
    InstanceLanes instance = instance_from_record(&first_half);
    if (kind != SHAPE_PLANE && scene->has_motion)
        instance.centre = real3_add_scaled(instance.centre, record_vector(&first_half, 3), time);
    if (kind != SHAPE_SPHERE)
        instance_set_axes(&instance, &second_half);
    return instance;
}

// For instances of mixed shapes. Lanes outside `needs_axes` may get no axes.
KERNEL_INLINE InstanceLanes instance_load(const FrameScene *scene, Ints handle, Real time,
                                          Mask active, Mask needs_axes) {
    Ints index = transform_index(handle, time);
    RecordLanes first_half = record_load(scene->transforms.items, index, active);
    InstanceLanes instance = instance_at_time(&first_half, handle, time);
    if (mask_any(needs_axes)) {
        RecordLanes second_half = record_load(scene->transforms.items, index + 1, active);
        instance_set_axes(&instance, &second_half);
    }
    instance_apply_spin(scene, handle, time, active, mask_any(needs_axes), &instance);
    return instance;
}

// The velocity of a point of each instance, in m per slice, for blur_in_pixels. However fast it
// spins, that carries it no further in the whole shutter interval than across its circle.
KERNEL_INLINE Real3 instance_point_velocity(const FrameScene *scene, const InstanceLanes *instance,
                                            Ints handle, Real3 point, Real time, Mask active) {
    Mask sliced = active & ints_have_bit(handle, HANDLE_SLICED);
    if (!mask_any(sliced))
        return instance->velocity;
    RecordLanes spin = spin_load(scene, handle, time, sliced);
    Real3 axis = record_vector(&spin, 0), arm = record_vector(&spin, 3);
    arm = real3_add(arm, rotation_offset(arm, axis, spin_angle(&spin, time)));
    Real3 tangent = real3_cross(axis, real3_add(real3_sub(point, instance->centre), arm));
    Real rate = real_minf(2 * FLOAT_PI * spin.field[6], 2 / (float)scene->render_scene->slices);
    return real3_select(sliced, real3_add_scaled(instance->velocity, tangent, rate),
                        instance->velocity);
}

// Distance to each ray's first hit, or REAL_FAR.
KERNEL_INLINE Real intersect_primitive(const InstanceLanes *instance, ShapeKind kind,
                                       const Rays *rays) {
    Real3 origin = real3_sub(rays->origin, instance->centre);
    if (kind == SHAPE_PLANE)
        return plane_first_hit(origin, rays->direction, instance->axes.y);
    if (kind == SHAPE_BOX)
        return span_first_hit(box_span(onb_to_local(&instance->axes, origin),
                                       onb_to_local(&instance->axes, rays->direction),
                                       instance->half));
    Span span = sphere_span(origin, rays->direction, instance->half.x);
    return mask_any(span.intersects) ? span_first_hit(span) : real_splat(REAL_FAR);
}
