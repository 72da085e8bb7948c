// The shape of a sundry's surface where rays have hit it, in the body's own axes.
#pragma once

#include "render/accel/kernels/intersect_shapes.h"

typedef struct {
    Real3 facing;   // the true normal, outward
    Real3 normal;   // the same, but smooth across facets
    Real3 softened; // and round a bevelled edge
    // Where the point was before any deformation, which is where its pattern is.
    Real3 rest_point, rest_normal, rest_half;
    Real bulge;  // on the ray's side, m; see Touch
    Real spread; // the size of the coordinates that the hit came from, m
    Ints face;   // 0 where it is curved; else 1 to 3, by the axis that it most nearly faces
    Mask round;  // it is a sphere at rest
    Mask rolled; // a picture goes round its y axis
    Mask turned; // its grain runs along its y axis
    Mask sheet;  // it has no inside
} Contour;

KERNEL_INLINE void contour_of_rod(int32_t kind, Real3 point, Real3 half, Real bevel, Mask same,
                                  Contour *contour) {
    Real3 normal = capsule_normal(point, half.y - half.x), softened = normal;
    Mask cap = mask_none();
    if (kind == SHAPE_CYLINDER) {
        cap = real_less(cylinder_section(point).x - half.x, real_abs(point.y) - half.y);
        Real3 end = {real_all(0), real_with_sign_of(real_all(1), point.y), real_all(0)};
        normal = real3_select(cap, end, capsule_normal(point, real_all(REAL_FAR)));
        Real most = real_min(half.x, half.y);
        Real width = real_select(real_positive(bevel), real_min(bevel, most), 0.11f * most);
        softened = real3_select(real_positive(real_abs(bevel)),
                                cylinder_normal(point, half.x - width, half.y - width), normal);
    }
    contour->facing = real3_select(same, normal, contour->facing);
    contour->normal = real3_select(same, normal, contour->normal);
    contour->rest_normal = real3_select(same, normal, contour->rest_normal);
    contour->softened = real3_select(same, softened, contour->softened);
    contour->face = ints_select(same & cap, ints_all(2), contour->face);
    contour->turned |= same;
    contour->rolled |= mask_without(same, cap);
}

// The hit's facet was not kept, but knowing the distance makes it quick to find again. On a cut
// face there is none.
KERNEL_INLINE void contour_of_carving(const Carving *carving, const Placed *placed, const Rays *own,
                                      Real distance, Mask same, Contour *contour) {
    Foray foray = foray_into(carving, placed, own, distance * (1 - 0x1p-22f), distance, same);
    make_foray(carving, FIND_NEAREST, &foray);
    Real3 point = real3_add_scaled(foray.rays.origin, own->direction, distance / foray.scale);
    for (unsigned left = mask_bits(foray_found(&foray)); left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        Touch touch = carving_touch(carving, (uint32_t)foray.facet[lane], real3_lane(&point, lane),
                                    own->time[lane]);
        double scale = foray.scale[lane];
        bool from_behind = vec3_dot(touch.facing, real3_lane(&own->direction, lane)) > 0;
        real3_set_lane(&contour->facing, lane, touch.facing);
        real3_set_lane(&contour->normal, lane, touch.normal);
        real3_set_lane(&contour->softened, lane, touch.normal);
        Vec3 lean = vec3_abs(touch.rest_normal);
        contour->face[lane] = !touch.is_flat                  ? 0
                              : lean.x == vec3_greatest(lean) ? 1
                              : lean.y > lean.z               ? 2
                                                              : 3;
        real3_set_lane(&contour->rest_point, lane, vec3_scale(touch.rest_point, scale));
        real3_set_lane(&contour->rest_normal, lane, touch.rest_normal);
        real_set_lane(&contour->bulge, lane, touch.bulge[from_behind] * scale);
        real_set_lane(&contour->spread, lane, touch.reach * scale);
    }
    contour->sheet |= same & mask_if(!carving->closed);
    if (!carving->warps.count)
        return;
    ShapeKind kind = carving->rest_shape.kind;
    contour->rest_half =
        real3_select(same, real3_all(float3_from(carving->rest_shape.half)), contour->rest_half);
    contour->round |= same & mask_if(kind == SHAPE_SPHERE);
    contour->rolled |= same & mask_if(kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER) &
                       real_less(real_abs(contour->rest_normal.y), real_all(1));
}

KERNEL_INLINE Contour contour_at(const FrameScene *stage, const Placed *placed, Ints kinds,
                                 Real bevel, const Rays *rays, Real distance, Mask left) {
    Rays own = rays_in_axes(placed, rays);
    Real3 point = real3_add_scaled(own.origin, own.direction, distance);
    Real3 back = real3_scale(own.direction, real_all(-1));
    Contour contour = {back, back, back, point, back, placed->half};
    while (mask_any(left)) {
        int32_t kind = kinds[mask_first(left)];
        Mask same = left & ints_equal(kinds, ints_all(kind));
        left = mask_without(left, same);
        if (kind < KIND_FIRST_CARVED)
            contour_of_rod(kind, point, placed->half, bevel, same, &contour);
        else
            contour_of_carving(stage_carving(stage, kind), placed, &own, distance, same, &contour);
    }
    return contour;
}
