// What the surface is like where a packet's rays have hit.
#pragma once

#include "render/kernels/trace.h"

typedef struct {
    Real3 point;          // lifted clear of the surface, on the ray's side
    Real3 normal;         // the true one, on the ray's side
    Real3 shading_normal; // with softened edges
    Real3 color;
    Real specular, shininess, reflect;
} Spots;

// A wave that is +1 and -1 on alternate unit intervals, averaged over `width`. Wider than a whole
// interval it fades to 0, so a distant floor turns plain instead of shimmering.
KERNEL_INLINE Real square_wave(Real x, Real width) {
    Real phase = real_clamp(x, -4e6f, 4e6f) - 0.5f;
    Real from_edge = 0.5f - real_abs(phase - 2 * real_round(phase * 0.5f));
    return real_clamp(2 * from_edge / real_max(width, real_all(1e-6f)), -1, 1) *
           real_clamp(2 - width, 0, 1);
}

// All vectors are in the body's axes. `spread` is the width of the ray's cone, m.
KERNEL_INLINE Real3 checker_color(const Surface *surface, Real3 point, Real3 normal,
                                  Real3 direction, Real spread) {
    Real scale = real_all(surface->squares_a_metre), one = real_all(1);
    Real3 slant = real3_scale(direction, real_safe_inverse(real3_dot(direction, normal)));
    Real wave = one;
    for (int axis = 0; axis < 3; axis++) {
        Real3 unit = real3_all(float3_from(vec3_axis(axis)));
        // How far this coordinate moves on the surface as the ray moves sideways.
        Real stretch = real3_length(real3_add_scaled(unit, normal, -real3_dot(slant, unit)));
        Real along = square_wave(real3_dot(point, unit) * scale, stretch * spread * scale);
        // Across a flat face the coordinate is constant, and could sit on an edge of the wave.
        if (surface->kind != SHAPE_SPHERE)
            along = real_select(real_positive(real_abs(real3_dot(normal, unit))), one, along);
        wave *= along;
    }
    return real3_lerp(real3_all(surface->color), real3_all(surface->pattern_color),
                      0.5f - 0.5f * wave);
}

// As if every ray had hit this surface at `point`. The normals face outward.
KERNEL_INLINE Spots spots_on(const Surface *surface, Real3 point, Real3 direction, Real spread) {
    const StagePose *pose = &surface->pose;
    Real3 offset = real3_sub(point, real3_all(pose->centre));
    Spots spots = {
        .point = offset,
        .color = real3_all(surface->color),
        .specular = real_all(surface->specular),
        .shininess = real_all(surface->shininess),
        .reflect = real_all(surface->reflect),
    };
    Real3 local_normal = real3_all(float3_from(PLANE_NORMAL));
    if (surface->kind == SHAPE_PLANE) {
        spots.normal = spots.shading_normal = real3_all(pose->axes[1]);
    } else if (surface->kind == SHAPE_SPHERE) {
        spots.normal = spots.shading_normal = sphere_normal(offset);
    } else {
        Real3 local = body_from_world(pose, offset), half = real3_all(surface->half);
        local_normal = box_face_normal(local, half);
        spots.normal = spots.shading_normal = world_from_body(pose, local_normal);
        // A box with round edges is a level set of the distance to a smaller box.
        if (surface->bevel > 0)
            spots.shading_normal = world_from_body(
                pose, box_normal(local, real3_sub(half, real3_repeat(real_all(surface->bevel)))));
    }
    if (surface->squares_a_metre > 0) {
        if (surface->kind == SHAPE_SPHERE)
            local_normal = body_from_world(pose, spots.normal);
        spots.color = checker_color(surface, body_from_world(pose, offset), local_normal,
                                    body_from_world(pose, direction), spread);
    }
    return spots;
}

KERNEL_INLINE void spots_take(Spots *spots, Mask mask, const Spots *from) {
    spots->point = real3_select(mask, from->point, spots->point);
    spots->normal = real3_select(mask, from->normal, spots->normal);
    spots->shading_normal = real3_select(mask, from->shading_normal, spots->shading_normal);
    spots->color = real3_select(mask, from->color, spots->color);
    spots->specular = real_select(mask, from->specular, spots->specular);
    spots->shininess = real_select(mask, from->shininess, spots->shininess);
    spots->reflect = real_select(mask, from->reflect, spots->reflect);
}

// One pass for each body that was hit: most packets see only one. `distance` is 0 where not
// `found`.
KERNEL_INLINE Spots find_spots(const Stage *stage, const Rays *rays, Ints body, Mask found,
                               Real distance, Real spread) {
    Real3 point = real3_add_scaled(rays->origin, rays->direction, distance);
    Spots spots = {.reflect = real_all(0)};
    for (Mask left = found; mask_any(left);) {
        int32_t index = body[mask_first(left)];
        Mask same = ints_equal(body, ints_all(index));
        Spots own = spots_on(&stage->surfaces.items[index], point, rays->direction, spread);
        spots_take(&spots, same, &own);
        left = mask_without(left, same);
    }
    // Surfaces are two-sided.
    Real side = real_with_sign_of(real_all(1), -real3_dot(spots.normal, rays->direction));
    spots.normal = real3_scale(spots.normal, side);
    spots.shading_normal = real3_scale(spots.shading_normal, side);
    // Until here, `spots.point` has been relative to the body's centre.
    Real extent =
        distance + real3_greatest(real3_abs(point)) + real3_greatest(real3_abs(spots.point));
    spots.point = real3_add_scaled(point, spots.normal, 0.5f * STAGE_ROUNDING * extent);
    return spots;
}
