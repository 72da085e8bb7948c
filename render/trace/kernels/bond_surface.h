// The part of a bonded sphere that a ray has hit. Hits do not store it, but their points tell.
#pragma once

#include "render/trace/kernels/intersect_bonds.h"
#include "render/trace/kernels/surface.h"

// A half's faces. A sphere's is 0.
enum { FACE_BOND_SIDE = 1, FACE_BOND_TIP };

typedef struct {
    Real3 normal, color;
    Real radius;
    Ints face;
    Mask on_bond; // the rest is valid only here
} BondSurface;

// A half at a point. Its root counts as round, since the sphere is at least as wide.
typedef struct {
    Real3 tip;
    Real radius;
    Real share;  // of the way to the tip, where its axis is nearest
    Real depth2; // the squared ratio of that distance to the radius, which is at most 1 on the half
    Ints index;
} HalfAtPoint;

KERNEL_INLINE Real3 own_colors(const FrameScene *scene, Ints index, Real3 color, Mask active) {
    const HalfBonds *bonds = &scene->bonds;
    Ints code = (Ints)gather_values(bonds->colors.items, index, active);
    active &= ints_have_bit(code, HAS_OWN_COLOR);
    return real3_select(active,
                        (Real3){gather_values(bonds->linear, code & 255, active),
                                gather_values(bonds->linear, code >> 8 & 255, active),
                                gather_values(bonds->linear, code >> 16 & 255, active)},
                        color);
}

// `offset` is from the spheres' centres to the hits, which are within `error` of their surfaces.
KERNEL_FUNCTION BondSurface bond_surface_at(const FrameScene *scene, Ints handle, Real3 centre,
                                            Real radius, Real3 offset, Real error, Real3 color,
                                            Real time, Mask active) {
    BondedLanes bonded = bonded_load(scene, handle, active);
    Real from_centre = real3_length(offset);
    // A cut shows the inside of the sphere, and not that of its thinner halves.
    Mask in_ball = real_less(from_centre + error, radius);
    // It is a little behind, so that a half that is as wide takes its place.
    HalfAtPoint best = {.depth2 = squared((from_centre + error) / radius), .index = ints_splat(-1)};
    Mask remaining = active;
    for (Ints index = bonded.first; mask_any(remaining &= ints_less(index, bonded.end));
         index += 2) {
        HalfBondPair pair = half_pair_load(scene, index, centre, time, remaining);
        UNROLLED for (int k = 0; k < 2; k++) {
            Real3 tip = pair.halves[k].tip;
            Real width = real_abs(pair.halves[k].radius), length2 = real3_dot(tip, tip),
                 along = real3_dot(tip, offset), share = real_maxf(along, 0) / length2;
            Real3 outward = real3_add_scaled(offset, tip, -share);
            Real depth2 = real3_dot(outward, outward) / squared(width);
            Mask is_better = mask_and_not(remaining, in_ball & real_less(width, radius)) &
                             real_less(depth2, best.depth2) &
                             real_less_equal(along, length2 + 2 * error * bonded.reach);
            best = (HalfAtPoint){real3_select(is_better, tip, best.tip),
                                 real_select(is_better, width, best.radius),
                                 real_select(is_better, share, best.share),
                                 real_select(is_better, depth2, best.depth2),
                                 ints_select(is_better, index + k, best.index)};
        }
    }
    Mask on_bond = active & ints_less(ints_splat(-1), best.index);
    if (!mask_any(on_bond))
        return (BondSurface){.on_bond = on_bond};
    Real3 outward = real3_add_scaled(offset, best.tip, -best.share);
    Real from_axis = real3_length(outward);
    Mask on_tip =
        real_less(from_axis + error, best.radius) & real_less(real_splat(0.5f), best.share);
    return (BondSurface){
        real3_normalize(real3_select(on_tip, best.tip, outward)),
        scene->bonds.colors.count ? own_colors(scene, best.index, color, on_bond) : color,
        best.radius, ints_select(on_tip, ints_splat(FACE_BOND_TIP), ints_splat(FACE_BOND_SIDE)),
        on_bond};
}

// Corrects the lanes that hit bonds, which have so far been treated as their spheres.
KERNEL_INLINE void apply_bonds(const FrameScene *scene, Real3 offset, Real distance, Real time,
                               Real3 *normal, SurfaceInteraction *si) {
    Real error = RAY_EPSILON * (distance + real3_max_component(real3_abs(si->point)));
    BondSurface bond =
        bond_surface_at(scene, si->shading.handle, si->instance.centre, si->instance.half.x, offset,
                        error, si->shading.color, time, si->shading.is_sphere);
    Mask on_bond = si->on_bond = bond.on_bond;
    *normal = real3_select(on_bond, bond.normal, *normal);
    si->face = ints_select(on_bond, bond.face, si->face);
    si->shading.color = real3_select(on_bond, bond.color, si->shading.color);
    si->instance.half = real3_select(on_bond, real3_from_real(bond.radius), si->instance.half);
    si->has_pattern = mask_and_not(si->has_pattern, on_bond);
}
