// Choosing a way to the lights that are also seen: glowing bodies and the environment map.
#pragma once

#include "render/integrators/kernels/light_sampling.h"
#include "render/integrators/kernels/surface_interaction.h"
#include "render/scene/kernels/environment_lookup.h"

// With many glowing bodies most are far away, so several are weighed up for each shadow ray.
KERNEL_INLINE int glow_candidates(const FrameScene *stage) {
    return stage->glowing_count < 2 ? stage->glowing_count : stage->glowing_count < 4 ? 2 : 4;
}

// For each axis, the area of the face that the point sees, times how far it is from that face.
KERNEL_INLINE Real3 face_weights(Real3 local, Real3 half) {
    Real3 areas = {4 * half.y * half.z, 4 * half.z * half.x, 4 * half.x * half.y};
    return real3_mul(areas, real3_max(box_excess(local, half), real3_of(0)));
}

// That of beam_from_glow, for a ray from `origin` that meets the body at that distance. A
// sundry is sought in the box round it, so for one the distance is to that.
KERNEL_INLINE Real glow_density(const FrameScene *stage, const Placed *placed, const Outfit *outfit,
                                Real3 origin, Real distance, Mask active) {
    Real3 offset = real3_sub(origin, placed->centre);
    Real ratio = placed->half.x * placed->half.x / real3_dot(offset, offset);
    Real faces = real3_sum(face_weights(into_axes(&placed->axes, offset), placed->half));
    Real density = real_select(outfit->round, cone_density(ball_size(ratio)),
                               real_below(distance * distance * distance / faces, 1e14f));
    Mask outside = (outfit->round & real_less(ratio, real_all(1))) |
                   mask_without(real_positive(faces), outfit->round | outfit->endless);
    Real chance = values_at(stage->glowing.chances.items, placed->body, active);
    return real_where(outside, density * chance * (float)glow_candidates(stage));
}

// A point on the faces that `local` sees, in the box's axes.
KERNEL_INLINE Real3 point_on_box(Real3 local, Real3 half, Real2 random) {
    Real3 weights = face_weights(local, half);
    Real pick = random.x * real3_sum(weights), first_two = weights.x + weights.y;
    Mask x = real_less(pick, weights.x), z = real_at_most(first_two, pick),
         y = mask_without(mask_all(), x | z);
    Real along =
        real_select(x, pick / weights.x,
                    real_select(y, (pick - weights.x) / weights.y, (pick - first_two) / weights.z));
    Real first = 2 * along - 1, second = 2 * random.y - 1, one = real_all(1);
    Real3 share = {real_select(x, real_with_sign_of(one, local.x), first),
                   real_select(y, real_with_sign_of(one, local.y), real_select(x, first, second)),
                   real_select(z, real_with_sign_of(one, local.z), second)};
    return real3_mul(share, half);
}

// `from` gives the points and their times, and `own` the body that each lies on.
KERNEL_FUNCTION Beam beam_from_glow(const FrameScene *stage, const Rays *from, Ints own, Words lot,
                                    Real2 random, Mask active) {
    Ints body = draw_lot(&stage->glowing, lot, active);
    Outfit outfit = outfit_of(stage, body, active);
    Mask boxes = mask_without(active, outfit.round);
    Placed placed = placed_at(stage, outfit.handle, from->time, active, boxes);
    Real3 offset = real3_sub(placed.centre, from->origin);
    Real size = ball_size(placed.half.x * placed.half.x / real3_dot(offset, offset));
    Rays rays = {from->origin, around(real3_unit(offset), size, random), from->time};
    Real distance = distance_to(&placed, SHAPE_SPHERE, &rays);
    if (mask_any(boxes)) {
        Real3 local = into_axes(&placed.axes, real3_scale(offset, real_all(-1)));
        Real3 way = real3_sub(point_on_box(local, placed.half, random), local);
        rays.direction =
            real3_select(boxes, real3_unit(out_of_axes(&placed.axes, way)), rays.direction);
        distance = real_select(boxes, distance_to(&placed, SHAPE_BOX, &rays), distance);
    }
    Real density = glow_density(stage, &placed, &outfit, from->origin, distance, active);
    if (mask_any(outfit.sundry))
        distance = real_select(outfit.sundry,
                               distance_to_any(stage, &placed, SHAPE_SUNDRY, outfit.handle, &rays,
                                               real_all(REAL_FAR), outfit.sundry, FIND_NEAREST),
                               distance);
    Real emission = looks_of(stage, outfit.finish, active).emission;
    return (Beam){rays.direction, distance * (1 - 10 * STAGE_ROUNDING),
                  real3_scale(outfit.color, emission / (FLOAT_PI * density)), density,
                  mask_without(active, ints_equal(body, own)) & real_positive(density) &
                      real_less(distance, real_all(REAL_FAR))};
}

// `sine` is that of the angle from the map's pole.
KERNEL_INLINE Real map_pixel_density(const Heavens *heavens, Ints pixel, Real sine, Mask active) {
    float pixels = (float)heavens->map.rest.width * (float)heavens->map.rest.height;
    return values_at(heavens->map.lots.chances.items, pixel, active) * pixels /
           (2 * FLOAT_PI * FLOAT_PI * real_above(sine, 1e-6f));
}

// That of beam_from_map, for a direction at that place in the map.
KERNEL_INLINE Real map_density(const Heavens *heavens, Real2 place, Mask active) {
    float width = (float)heavens->map.rest.width, height = (float)heavens->map.rest.height;
    Ints x = ints_from_real(real_clamp(place.x * width, 0, width - 1));
    Ints y = ints_from_real(real_clamp(place.y * height, 0, height - 1));
    return map_pixel_density(heavens, y * heavens->map.rest.width + x, real_circle(place.y / 2).y,
                             active);
}

KERNEL_FUNCTION Beam beam_from_map(const Heavens *heavens, Words lot, Real2 random, Mask active) {
    const Picture *map = &heavens->map.rest;
    Ints pixel = draw_lot(&heavens->map.lots, lot, active), row = pixel / map->width;
    Real2 place = {(real_from_ints(pixel - row * map->width) + random.x) / (float)map->width,
                   (real_from_ints(row) + random.y) / (float)map->height};
    Real2 bearing = real_circle(place.x - 0.5f), from_pole = real_circle(place.y / 2);
    Axes axes = map_axes(heavens);
    Real3 direction = {from_pole.y * bearing.y, from_pole.x, from_pole.y * bearing.x};
    Real density = map_pixel_density(heavens, pixel, from_pole.y, active);
    return (Beam){out_of_axes(&axes, direction), real_all(REAL_FAR),
                  real3_scale(map_value(heavens, place, active), 1 / (FLOAT_PI * density)), density,
                  active};
}
