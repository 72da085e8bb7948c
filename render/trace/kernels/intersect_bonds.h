// Ray intersection with a sphere and its halves of bonds; see half_bonds.h.
#pragma once

#include "render/trace/kernels/clip_plane.h"

// Of a squared length, for the rounding in the quick test of a half.
#define BOND_TEST_SLACK 4e-6f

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

// A walk over each lane's halves, which are gathered in pairs.
typedef struct {
    RecordLanes pair;
    HalfBondLanes half;
    Ints index, first, end;
    Mask active; // the lanes that have a half at `index`
    bool is_second;
} HalfBondWalk;

KERNEL_INLINE void half_walk_begin(HalfBondWalk *walk, const BondedLanes *bonded, Mask active) {
    walk->first = bonded->first;
    walk->end = ints_select(active, bonded->end, ints_splat(0));
    walk->index = (bonded->first & ~1) - 1;
    walk->is_second = true;
}

KERNEL_INLINE bool half_walk_next(const FrameScene *scene, Real3 centre, Real time,
                                  HalfBondWalk *walk) {
    walk->index += 1;
    walk->is_second = !walk->is_second;
    Mask remaining = ints_less(walk->index, walk->end);
    if (!mask_any(remaining))
        return false;
    if (!walk->is_second)
        walk->pair = record_load(scene->bonds.halves.items, walk->index >> 1, remaining);
    walk->active = mask_and_not(remaining, ints_less(walk->index, walk->first));
    walk->half = walk->is_second
                     ? (HalfBondLanes){record_vector(&walk->pair, 4), walk->pair.field[7]}
                     : (HalfBondLanes){record_vector(&walk->pair, 0), walk->pair.field[3]};
    if (scene->has_motion && mask_any(walk->active))
        walk->half.tip = moved_tip(scene, walk->index, walk->half.tip, centre, time, walk->active);
    return true;
}

// Two halves overlap by this, so that rounding leaves no gap between them, m.
KERNEL_INLINE Real bond_overlap(Real3 centre) {
    return RAY_EPSILON * real3_max_component(real3_abs(centre));
}

// Rays, from the points where they pass nearest to a sphere's centre.
typedef struct {
    Real3 nearest, direction;
    Real middle, miss2; // how far along the ray that is, and its squared distance from the centre
    Real reach, inverse_reach, overlap;
    Span kept;     // if there is a cut
    Real distance; // of the first hit so far
    Mask active;
} BondRays;

// Leaves active the rays that meet the bounding sphere.
KERNEL_INLINE BondRays bond_rays_from(const Rays *rays, Real3 centre, Real reach, Real t_max,
                                      Mask active) {
    Real3 origin = real3_sub(rays->origin, centre);
    BondRays bond_rays = {.direction = rays->direction, .reach = reach};
    Real middle = bond_rays.middle = -real3_dot(origin, rays->direction);
    bond_rays.nearest = real3_add_scaled(origin, rays->direction, middle);
    bond_rays.miss2 = real3_dot(bond_rays.nearest, bond_rays.nearest);
    bond_rays.active = active & real_less(bond_rays.miss2, reach * reach) &
                       real_less(-reach, middle) & real_less_equal(middle - reach, t_max);
    return bond_rays;
}

// `span` is measured from the nearest points.
KERNEL_INLINE void add_part(const FrameScene *scene, Span span, BondRays *rays) {
    span.enter += rays->middle;
    span.leave += rays->middle;
    if (scene->cut.is_enabled)
        span = span_clipped(span, rays->kept);
    rays->distance = real_min(rays->distance, span_first_hit(span));
}

KERNEL_INLINE void test_ball(const FrameScene *scene, const InstanceLanes *sphere, const Rays *rays,
                             BondRays *bond_rays) {
    // From far off, rounding leaves the nearest point some way along the ray.
    Real error = real3_dot(bond_rays->nearest, rays->direction);
    bond_rays->nearest = real3_add_scaled(bond_rays->nearest, rays->direction, -error);
    bond_rays->middle -= error;
    bond_rays->miss2 -= error * error;
    bond_rays->inverse_reach = 1 / bond_rays->reach;
    bond_rays->overlap = bond_overlap(sphere->centre);
    bond_rays->distance = real_splat(REAL_FAR);
    if (scene->cut.is_enabled)
        bond_rays->kept = clip_span(scene, rays);
    Real square = sphere->half.x * sphere->half.x - bond_rays->miss2,
         chord = real_sqrt(real_maxf(square, 0));
    add_part(scene,
             (Span){bond_rays->active & real_positive(square) & real_positive(sphere->half.x),
                    -chord, chord},
             bond_rays);
}

// The axis is about 1 long, so that no product is of more than two lengths, which could underflow.
KERNEL_INLINE void test_half(const FrameScene *scene, HalfBondLanes half, Mask active,
                             BondRays *rays) {
    Real3 axis = real3_scale(half.tip, rays->inverse_reach);
    Real length2 = real3_dot(axis, axis), slope = real3_dot(axis, rays->direction),
         along = real3_dot(axis, rays->nearest), radius2 = half.radius * half.radius;
    // Seen along the ray, the axis must pass within the radius of it.
    Real seen2 = real_maxf(length2 - slope * slope - BOND_TEST_SLACK, 0);
    active &= real_less_equal((rays->miss2 - radius2) * seen2, squared(real_maxf(along, 0)));
    if (!mask_any(active))
        return;
    Real3 moment = real3_cross(rays->nearest, axis), sweep = real3_cross(rays->direction, axis);
    Real inverse = 1 / real_maxf(real3_dot(sweep, sweep), REAL_TINY),
         closest = -real3_dot(moment, sweep) * inverse;
    moment = real3_add_scaled(moment, sweep, closest);
    Real square = radius2 * length2 - real3_dot(moment, moment),
         chord = real_sqrt(real_maxf(square, 0) * inverse);
    Real inverse_slope = real_safe_inverse(slope), root = -along * inverse_slope,
         tip = (length2 * rays->reach + rays->overlap - along) * inverse_slope;
    Real enter = real_max(closest - chord, real_min(root, tip)),
         leave = real_min(closest + chord, real_max(root, tip));
    add_part(scene,
             (Span){active & real_positive(square) & real_less_equal(enter, leave), enter, leave},
             rays);
}

// Distance to each active ray's first hit, or REAL_FAR. A hit beyond `t_max` may be missed.
KERNEL_FUNCTION Real intersect_bonded_spheres(const FrameScene *scene, Ints handle,
                                              const Rays *rays, Real t_max, Mask active) {
    InstanceLanes sphere = instance_load(scene, handle, rays->time, active, mask_none());
    BondedLanes bonded = bonded_load(scene, handle, active);
    BondRays bond_rays = bond_rays_from(rays, sphere.centre, bonded.reach, t_max, active);
    if (!mask_any(bond_rays.active))
        return real_splat(REAL_FAR);
    test_ball(scene, &sphere, rays, &bond_rays);
    HalfBondWalk walk;
    for (half_walk_begin(&walk, &bonded, bond_rays.active);
         half_walk_next(scene, sphere.centre, rays->time, &walk);)
        test_half(scene, walk.half, walk.active, &bond_rays);
    return bond_rays.distance;
}

// The same, for a packet that tests one sphere.
KERNEL_FUNCTION Real intersect_bonded_sphere(const FrameScene *scene, uint32_t handle,
                                             const Rays *rays, Real t_max, Mask active) {
    if (scene->has_motion)
        return intersect_bonded_spheres(scene, ints_splat((int32_t)handle), rays, t_max, active);
    InstanceLanes sphere = instance_broadcast(scene, SHAPE_SPHERE, handle, rays->time);
    const BondedSphere *bonded = &scene->bonds.spheres.items[handle / 2];
    BondRays bond_rays =
        bond_rays_from(rays, sphere.centre, real_splat(bonded->reach), t_max, active);
    if (!mask_any(bond_rays.active))
        return real_splat(REAL_FAR);
    test_ball(scene, &sphere, rays, &bond_rays);
    const HalfBond *first = scene->bonds.halves.items + bonded->first;
    for (const HalfBond *half = first; half < first + bonded->count; half++)
        test_half(scene, (HalfBondLanes){real3_from_float3(half->tip), real_splat(half->radius)},
                  bond_rays.active, &bond_rays);
    return bond_rays.distance;
}
