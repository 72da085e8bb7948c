// Ray intersection with a sphere and its halves of bonds; see half_bonds.h.
#pragma once

#include "render/trace/kernels/clip_plane.h"

// A ray along a half's axis counts as being at this angle to it, rad.
#define MIN_BOND_ANGLE 1e-8f

typedef struct {
    Real3 centre;
    Real radius;
} SphereLanes;

// A BondedSphere in lanes.
typedef struct {
    Real reach;
    Ints first, end;
} BondedLanes;

typedef struct {
    Real3 tip;
    Real radius; // see HalfBond for its sign
} HalfBondLanes;

// Half of a record, for tables of four floats. The first half is in the `is_first` lanes.
KERNEL_INLINE RecordLanes record_half(RecordLanes record, Mask is_first) {
    UNROLLED for (int k = 0; k < 4; k++) record.field[k] =
        real_select(is_first, record.field[k], record.field[k + 4]);
    return record;
}

KERNEL_INLINE BondedLanes bonded_load(const FrameScene *scene, Ints handle, Mask active) {
    RecordLanes record = record_half(record_load(scene->bonds.spheres.items, handle >> 2, active),
                                     ints_equal(handle & 2, ints_splat(0)));
    Ints first = (Ints)record.field[2];
    return (BondedLanes){record.field[0], first, first + (Ints)record.field[3]};
}

// Moves halves to where they are at the rays' times. Their spheres are at `centre` then.
KERNEL_FUNCTION Real3 moved_tip(const FrameScene *scene, Ints index, Real3 tip, Real3 centre,
                                Real time, Mask active) {
    RecordLanes motion = record_half(record_load(scene->bonds.motions.items, index >> 1, active),
                                     ints_equal(index & 1, ints_splat(0)));
    InstanceLanes partner = instance_load(scene, (Ints)motion.field[3], time, active, mask_none());
    Real3 change = real3_sub(real3_sub(partner.centre, centre), record_vector(&motion, 0));
    return real3_add_scaled(tip, change, real_splat(0.5f));
}

// The two halves from an even `index` on, at the rays' times. The second may have no radius.
typedef struct {
    HalfBondLanes halves[2];
} HalfBondPair;

KERNEL_INLINE HalfBondPair half_pair_load(const FrameScene *scene, Ints index, Real3 centre,
                                          Real time, Mask active) {
    RecordLanes record = record_load(scene->bonds.halves.items, index >> 1, active);
    HalfBondPair pair = {{{record_vector(&record, 0), record.field[3]},
                          {record_vector(&record, 4), record.field[7]}}};
    if (__builtin_expect(scene->has_motion, 0)) {
        pair.halves[0].tip = moved_tip(scene, index, pair.halves[0].tip, centre, time, active);
        pair.halves[1].tip = moved_tip(scene, index + 1, pair.halves[1].tip, centre, time, active);
    }
    return pair;
}

// The active rays that meet a bounding sphere, not wholly beyond `t_max`.
KERNEL_INLINE Mask rays_in_reach(const Rays *rays, Real3 centre, Real reach, Real t_max,
                                 Mask active) {
    Real3 origin = real3_sub(rays->origin, centre);
    Real middle = -real3_dot(origin, rays->direction);
    Real3 nearest = real3_add_scaled(origin, rays->direction, middle);
    return active & real_less(real3_dot(nearest, nearest), reach * reach) &
           real_less(-reach, middle) & real_less_equal(middle - reach, t_max);
}

// Each ray in a frame of its own, with the origin at a sphere's centre and z along the ray.
typedef struct {
    Onb axes;          // over `reach`, so that no product of lengths can underflow
    Real x, y, middle; // where the ray crosses z = 0, and how far along it that is
    Real reach;
    Real overlap;  // of two halves, so that rounding leaves no gap between them, m
    Span kept;     // if there is a cut
    Real distance; // of the first hit so far
} BondRays;

// `span` is in z.
KERNEL_INLINE void add_part(const FrameScene *scene, Span span, BondRays *rays) {
    span.enter += rays->middle;
    span.leave += rays->middle;
    if (__builtin_expect(scene->cut.is_enabled, 0))
        span = span_clipped(span, rays->kept);
    rays->distance = real_min(rays->distance, span_first_hit(span));
}

// Also tests the sphere itself.
KERNEL_INLINE void bond_rays_begin(const FrameScene *scene, const SphereLanes *sphere, Real reach,
                                   const Rays *rays, Mask active, BondRays *local) {
    Real3 origin = real3_sub(rays->origin, sphere->centre);
    Onb axes = onb_from_z(rays->direction);
    Real scale = 1 / reach, radius = sphere->radius;
    local->axes =
        (Onb){real3_scale(axes.x, scale), real3_scale(axes.y, scale), real3_scale(axes.z, scale)};
    local->x = real3_dot(origin, axes.x);
    local->y = real3_dot(origin, axes.y);
    local->middle = -real3_dot(origin, axes.z);
    local->reach = reach;
    local->overlap = RAY_EPSILON * real3_max_component(real3_abs(sphere->centre));
    local->distance = real_splat(REAL_FAR);
    local->kept = scene->cut.is_enabled ? clip_span(scene, rays) : (Span){0};
    Real square = radius * radius - local->x * local->x - local->y * local->y,
         chord = real_sqrt(real_maxf(square, 0));
    add_part(scene, (Span){active & real_positive(square), -chord, chord}, local);
}

// It has no branch, since most packets have a ray that hits, and no predictor can tell which.
KERNEL_INLINE void test_half(const FrameScene *scene, HalfBondLanes half, Mask active,
                             BondRays *rays) {
    Real3 axis = onb_to_local(&rays->axes, half.tip);
    axis.x = real_with_sign_of(real_maxf(real_abs(axis.x), MIN_BOND_ANGLE), axis.x);
    Real seen2 = axis.x * axis.x + axis.y * axis.y, length2 = seen2 + axis.z * axis.z;
    Real along = rays->x * axis.x + rays->y * axis.y, across = rays->x * axis.y - rays->y * axis.x;
    Real square = half.radius * half.radius * seen2 - across * across, inverse = 1 / seen2;
    Real closest = along * axis.z, chord = real_sqrt(real_maxf(square, 0) * length2);
    Real inverse_slope = real_safe_inverse(axis.z), root = -along * inverse_slope,
         tip = (length2 * rays->reach + rays->overlap - along) * inverse_slope;
    Real enter = real_max((closest - chord) * inverse, real_min(root, tip)),
         leave = real_min((closest + chord) * inverse, real_max(root, tip));
    active &= real_positive(square) & real_less_equal(enter, leave);
    // A ray that comes in from the other half has had its layer there.
    if (__builtin_expect(scene->bonds.are_layers, 0))
        active = mask_and_not(active, real_less(real_max(half.radius, axis.z), real_splat(0)) &
                                          real_less_equal(enter, tip));
    add_part(scene, (Span){active, enter, leave}, rays);
}

// Distance to the first hit of each active ray that is in reach, or REAL_FAR.
KERNEL_FUNCTION Real intersect_bonded_spheres(const FrameScene *scene, Ints handle,
                                              const SphereLanes *sphere, const Rays *rays,
                                              Mask active) {
    BondedLanes bonded = bonded_load(scene, handle, active);
    active = rays_in_reach(rays, sphere->centre, bonded.reach, real_splat(REAL_FAR), active);
    BondRays local;
    bond_rays_begin(scene, sphere, bonded.reach, rays, active, &local);
    for (Ints index = bonded.first; mask_any(active &= ints_less(index, bonded.end)); index += 2) {
        HalfBondPair pair = half_pair_load(scene, index, sphere->centre, rays->time, active);
        test_half(scene, pair.halves[0], active, &local);
        test_half(scene, pair.halves[1], active, &local);
    }
    return local.distance;
}

// The same, for a packet that tests one sphere. The active rays must be in its reach. A ray
// that hits it before `enough` may miss a nearer half.
KERNEL_FUNCTION Real intersect_bonded_sphere(const FrameScene *scene, uint32_t handle,
                                             const Rays *rays, Real enough, Mask active) {
    InstanceLanes instance = instance_broadcast(scene, SHAPE_SPHERE, handle, rays->time);
    SphereLanes sphere = {instance.centre, instance.half.x};
    if (scene->has_motion) {
        SphereLanes copy = sphere;
        return intersect_bonded_spheres(scene, ints_splat((int32_t)handle), &copy, rays, active);
    }
    const BondedSphere *bonded = &scene->bonds.spheres.items[handle / 2];
    BondRays local;
    bond_rays_begin(scene, &sphere, real_splat(bonded->reach), rays, active, &local);
    if (!mask_any(mask_and_not(active, real_less(local.distance, enough))))
        return local.distance;
    const HalfBond *first = scene->bonds.halves.items + bonded->first;
    for (const HalfBond *half = first; half < first + bonded->count; half++)
        test_half(scene, (HalfBondLanes){real3_from_float3(half->tip), real_splat(half->radius)},
                  active, &local);
    return local.distance;
}
