// What the surface is like where a packet's rays have hit.
#pragma once

#include "render/accel/kernels/shape_normals.h"
#include "render/accel/kernels/trace_bvh.h"
#include "render/scene/kernels/patterns.h"

enum { FACE_CUT = 3 };

// Some of a Surface, in lanes.
typedef struct {
    Real3 color;
    Real pattern_scale;
    Ints finish, handle;
    Mask round, endless; // it is a sphere; it is a plane
    Mask sundry;
    Words id;
} Outfit;

KERNEL_INLINE Outfit outfit_of(const FrameScene *stage, Ints body, Mask active) {
    Record record = record_at(stage->surfaces.items, body, active);
    Ints kind = (Ints)record.field[6];
    return (Outfit){record_vector(&record, 0),
                    record.field[3],
                    (Ints)record.field[4],
                    (Ints)record.field[5],
                    active & ints_equal(kind, ints_all(SHAPE_SPHERE)),
                    active & ints_equal(kind, ints_all(SHAPE_PLANE)),
                    active & ints_less(ints_all(SHAPE_PLANE), kind),
                    (Words)record.field[7]};
}

// The first half of a Finish, in lanes.
typedef struct {
    Real specular, shininess, reflect, roughness, metallic, transmission, ior, emission;
} Looks;

KERNEL_INLINE Looks looks_of(const FrameScene *stage, Ints finish, Mask active) {
    Record record = record_at(stage->render_scene->finishes.table.items, 2 * finish, active);
    const Real *f = record.field;
    return (Looks){f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]};
}

typedef struct {
    Real3 point;
    Real clearance;       // a new ray must start this far from the surface, m
    Real3 normal;         // the true one, on the ray's side; a mesh's is that of its smooth shape
    Real3 shading_normal; // with softened edges
    Mask inside;          // the ray came from within the body
    Mask sheet;           // the body has no thickness, so light that goes in comes straight out
    Ints face;            // from 0 to 3; it differs across a body's sharp edges
    Real3 color;          // with its pattern
    Outfit outfit;
    Placed placed;
    Looks looks;
    Ints glass_table;
} Spots;

// On the ray's side, or where `beyond`, on the other.
KERNEL_INLINE Real3 clear_of(const Spots *spots, Mask beyond) {
    return real3_add_scaled(spots->point, spots->normal,
                            real_select(beyond, -spots->clearance, spots->clearance));
}

KERNEL_INLINE Real3 spots_glow(const Spots *spots) {
    return real3_scale(spots->outfit.color, spots->looks.emission);
}

// How far one coordinate moves on the surface as the ray moves sideways. `slant` is the ray's part
// along that axis, over its part along the normal.
KERNEL_INLINE Real stretch_along(Real normal, Real slant) {
    return real_sqrt(real_above(1 - 2 * normal * slant + slant * slant, 0));
}

// `local` and `normal` are in the body's axes. `width` is that of the ray's cone, m.
KERNEL_INLINE Patch patch_at(const Spots *spots, Real3 local, Real3 normal, Real3 direction,
                             Real width) {
    const Outfit *outfit = &spots->outfit;
    Mask sized = real_positive(outfit->pattern_scale);
    Real scale = real_select(sized, outfit->pattern_scale, real_all(1));
    direction = into_axes(&spots->placed.axes, direction);
    Real3 slant = real3_scale(
        direction, real_clamp(real_safe_inverse(real3_dot(direction, normal)), -1e9f, 1e9f));
    Real3 stretch = {stretch_along(normal.x, slant.x), stretch_along(normal.y, slant.y),
                     stretch_along(normal.z, slant.z)};
    Real3 size = real3_abs(normal);
    return (Patch){
        .point = real3_min(real3_max(real3_scale(local, scale), real3_of(-2e5f)), real3_of(2e5f)),
        .blur = real3_scale(stretch, real_below(width * scale, 1e9f)),
        .normal = normal,
        .half = real3_scale(spots->placed.half, scale),
        .round = outfit->round,
        .endless = outfit->endless,
        .flat = {mask_without(real_positive(size.x), outfit->round),
                 mask_without(real_positive(size.y), outfit->round),
                 mask_without(real_positive(size.z), outfit->round)},
        .sized = sized,
        .id = outfit->id,
    };
}

// One pass for each pattern that was hit: most packets see only one.
KERNEL_INLINE void add_patterns(const FrameScene *stage, const Patch *patch, Ints pattern,
                                Mask left, Spots *spots) {
    const Finishes *finishes = &stage->render_scene->finishes;
    while (mask_any(left)) {
        int32_t index = pattern[mask_first(left)];
        Mask same = left & ints_equal(pattern, ints_all(index));
        Real3 color =
            patterned(finishes, &finishes->patterns.items[index], patch, spots->outfit.color, same);
        spots->color = real3_select(same, color, spots->color);
        left = mask_without(left, same);
    }
}

// A box with round edges is a level set of the distance to a smaller box.
KERNEL_INLINE Real3 softened_normal(const Placed *placed, Real3 local, Real bevel) {
    Real most = real3_least(placed->half);
    bevel = real_select(real_positive(bevel), real_min(bevel, most), 0.11f * most);
    Real3 core = real3_sub(placed->half, real3_repeat(bevel));
    return out_of_axes(&placed->axes, box_normal(local, core));
}

KERNEL_INLINE Patch patch_on(const Spots *spots, const Contour *contour, Real3 direction,
                             Real width) {
    Real3 normal = contour->rest_normal, size = real3_abs(normal);
    Patch patch = patch_at(spots, contour->rest_point, normal, direction, width);
    patch.half = real3_scale(contour->rest_half,
                             real_select(patch.sized, spots->outfit.pattern_scale, real_all(1)));
    patch.round = contour->round;
    patch.rolled = contour->rolled;
    patch.turned = contour->turned;
    Real square = real_select(contour->round, real_all(2), real_all(0.9999f));
    patch.flat[0] = mask_without(real_less(square, size.x), contour->rolled);
    patch.flat[1] = mask_without(real_less(square, size.y), contour->rolled);
    patch.flat[2] = mask_without(real_less(square, size.z), contour->rolled);
    return patch;
}

// Near an outline, a smooth normal may face away from the ray. It is turned back just enough.
KERNEL_INLINE Real3 normal_toward(Real3 normal, Real3 facing, Real3 direction) {
    Real short_by = real_below(-real3_dot(facing, direction), 0.02f) + real3_dot(normal, direction);
    normal = real3_select(real_positive(short_by),
                          real3_unit(real3_add_scaled(normal, direction, -short_by)), normal);
    return real3_select(real_less(real3_dot(normal, facing), real_all(0.2f)), facing, normal);
}

// Puts right the spots on sundries, which have so far been taken for boxes. New rays start clear of
// both the facet and the smooth surface, so the point is put midway between those.
KERNEL_FUNCTION void find_sundry_spots(const FrameScene *stage, Rays rays, Real distance,
                                       Real width, Spots *spots) {
    Mask sundry = spots->outfit.sundry;
    const Placed *placed = &spots->placed;
    Record extras =
        record_at(stage->render_scene->finishes.table.items, 2 * spots->outfit.finish + 1, sundry);
    Ints kinds = (Ints)record_at(stage->surfaces.items, placed->body, sundry).field[6];
    Contour contour = contour_at(stage, placed, kinds, extras.field[0], &rays, distance, sundry);
    Mask decorated = sundry & ints_less(ints_all(NO_PATTERN), (Ints)extras.field[1]);
    Mask shaped = mask_without(sundry, ints_equal(spots->face, ints_all(FACE_CUT)));
    if (mask_any(decorated)) {
        contour.rest_normal =
            real3_select(shaped, contour.rest_normal, into_axes(&placed->axes, spots->normal));
        contour.rolled &= shaped;
        Patch patch = patch_on(spots, &contour, rays.direction, width);
        add_patterns(stage, &patch, (Ints)extras.field[1], decorated, spots);
    }
    Real3 facing = out_of_axes(&placed->axes, contour.facing);
    Mask behind = real_positive(real3_dot(facing, rays.direction));
    Real side = real_select(behind, real_all(-1), real_all(1));
    facing = real3_scale(facing, side);
    Real3 normal = normal_toward(real3_scale(out_of_axes(&placed->axes, contour.normal), side),
                                 facing, rays.direction);
    Real3 softened = real3_scale(out_of_axes(&placed->axes, contour.softened), side);
    Real slant = 1 / real3_dot(normal, facing), lift = 0.5f * contour.bulge * slant;
    Real clearance = (2 * spots->clearance + STAGE_ROUNDING * contour.spread) * slant + lift;
    spots->point = real3_select(shaped, real3_add_scaled(spots->point, normal, lift), spots->point);
    spots->clearance = real_select(shaped, clearance, spots->clearance);
    spots->normal = real3_select(shaped, normal, spots->normal);
    spots->shading_normal = real3_select(shaped, softened, spots->shading_normal);
    spots->sheet = shaped & contour.sheet;
    spots->inside =
        mask_without(spots->inside, shaped) | mask_without(shaped & behind, contour.sheet);
    spots->face = ints_select(shaped, contour.face, spots->face);
}

// Some ray must have `found` a body. `width` is that of its cone there, m.
KERNEL_INLINE void find_spots_inline(const FrameScene *stage, const Rays *rays, Real distance,
                                     Ints body, Mask found, Real width, Spots *spots) {
    Outfit outfit = spots->outfit = outfit_of(stage, body, found);
    spots->looks = looks_of(stage, outfit.finish, found);
    Record extras =
        record_at(stage->render_scene->finishes.table.items, 2 * outfit.finish + 1, found);
    Real bevel = extras.field[0];
    Ints pattern = (Ints)extras.field[1];
    spots->glass_table = (Ints)extras.field[2];
    Mask decorated = mask_without(found, outfit.sundry) & ints_less(ints_all(NO_PATTERN), pattern);
    Mask boxes = mask_without(found, outfit.round | outfit.endless);
    spots->placed =
        placed_at(stage, outfit.handle, rays->time, found, boxes | outfit.endless | decorated);
    const Placed *placed = &spots->placed;

    spots->point = real3_add_scaled(rays->origin, rays->direction, distance);
    Real3 offset = real3_sub(spots->point, placed->centre),
          local = into_axes(&placed->axes, offset);
    Real3 normal = placed->axes.y, local_normal = real3_all(float3_from(PLANE_NORMAL));
    if (mask_any(outfit.round)) {
        normal = real3_select(outfit.round, sphere_normal(offset), normal);
        local_normal = real3_select(outfit.round, into_axes(&placed->axes, normal), local_normal);
    }
    spots->face = ints_all(0);
    if (mask_any(boxes)) {
        local_normal = real3_select(boxes, box_face_normal(local, placed->half), local_normal);
        normal = real3_select(boxes, out_of_axes(&placed->axes, local_normal), normal);
        spots->face =
            ints_from_real(real_where(boxes, real_abs(local_normal.y + 2 * local_normal.z)));
    }
    Real3 shading_normal = normal;
    Mask softened = boxes & real_positive(real_abs(bevel));
    if (mask_any(softened))
        shading_normal = real3_select(softened, softened_normal(placed, local, bevel), normal);
    if (stage->cut.is_made) {
        Mask sawn = mask_without(found & on_cut(stage, spots->point, distance), outfit.endless);
        normal = real3_select(sawn, real3_all(stage->cut.normal), normal);
        shading_normal = real3_select(sawn, normal, shading_normal);
        spots->face = ints_select(sawn, ints_all(FACE_CUT), spots->face);
    }
    spots->color = outfit.color;
    if (mask_any(decorated)) {
        Patch patch = patch_at(spots, local, local_normal, rays->direction, width);
        add_patterns(stage, &patch, pattern, decorated, spots);
    }
    // Surfaces are two-sided.
    spots->inside = real_positive(real3_dot(normal, rays->direction));
    Real side = real_select(spots->inside, real_all(-1), real_all(1));
    spots->normal = real3_scale(normal, side);
    spots->shading_normal = real3_scale(shading_normal, side);
    spots->clearance =
        0.5f * STAGE_ROUNDING *
        (distance + real3_greatest(real3_abs(spots->point)) + real3_greatest(real3_abs(offset)));
    spots->sheet = mask_none();
    if (__builtin_expect(mask_any(outfit.sundry), 0)) {
        Spots copy = *spots; // so that the caller's can stay in registers
        find_sundry_spots(stage, *rays, distance, width, &copy);
        *spots = copy;
    }
}

// Phong mode gains 5% by having it inline; elsewhere that only makes the code larger.
KERNEL_FUNCTION void find_spots(const FrameScene *stage, const Rays *rays, Real distance, Ints body,
                                Mask found, Real width, Spots *spots) {
    find_spots_inline(stage, rays, distance, body, found, width, spots);
}
