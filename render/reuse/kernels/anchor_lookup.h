// Follows points into the anchors, and interpolates the indirect light that those found there.
#pragma once

#include "render/film/kernels/row_buffer_access.h"
#include "render/reuse/reprojection.h"
#include "render/scene/kernels/camera.h"

// A sample's signals may differ between the anchors by this many times what a cell's mean may.
// On a moving body they are noisier, and an error is harder to see.
#define STILL_TOLERANCE 1.2f
#define MOVING_TOLERANCE 4.f

// A flow beyond any image, in pixels.
#define LOST_FLOW 1e5f

// Where some points are in one anchor.
typedef struct {
    Real2 flow; // optical flow, in pixels
    Ints instance;
    Real turn;  // about the angle by which their instance has turned, rad
    Mask moves; // in the world
} Warped;

// At least one lane must be active.
KERNEL_INLINE Warped warp_to_anchor(const FrameScene *scene, const Reprojection *reprojection,
                                    int anchor, Ints instance, Real3 point, Mask active) {
    RecordLanes warp = record_load(reprojection->warps.items, ANCHORS * instance + anchor, active);
    Real3 axis = record_vector(&warp, 0), tangent = real3_cross(axis, point),
          translation = record_vector(&warp, 4);
    Real square = real3_dot(axis, axis), scale = warp.field[7];
    Real3 turned = real3_add_scaled(
        point,
        real3_add_scaled(real3_cross(axis, tangent), tangent, real_sqrt(real_maxf(1 - square, 0))),
        real_splat(2));
    Real2 to = project_to_raster(scene, &reprojection->cameras[anchor],
                                 real3_add_scaled(translation, turned, scale)),
          from = project_to_raster(scene, &reprojection->snapshot.camera, point);
    Real2 flow = {to.x - from.x, to.y - from.y};
    Mask found = active & real_positive(scale) &
                 real_less(real_abs(flow.x) + real_abs(flow.y), real_splat(LOST_FLOW));
    return (Warped){{real_select(found, flow.x, real_splat(LOST_FLOW)),
                     real_select(found, flow.y, real_splat(LOST_FLOW))},
                    (Ints)warp.field[3],
                    2 * real_sqrt(square),
                    active & real_positive(square + real3_dot(translation, translation))};
}

// A pixel and those beside it, for a surface that covers too little of the first to be its main
// one.
enum { NEIGHBOURHOOD = 5 };

// The AnchorLight of one of the neighbourhood to which the flow takes those pixels. Lanes that
// leave the image become inactive.
KERNEL_INLINE RecordLanes anchor_light_at(const FrameScene *scene, const Anchor *anchor, Ints x,
                                          Ints y, Real2 flow, int neighbour, Mask *active) {
    static const int OFFSETS[NEIGHBOURHOOD][2] = {{0, 0}, {0, -1}, {0, 1}, {-1, 0}, {1, 0}};
    const ResolvedSettings *settings = &scene->render_scene->settings;
    x += ints_from_real(real_round(flow.x)) + OFFSETS[neighbour][0];
    y += ints_from_real(real_round(flow.y)) + OFFSETS[neighbour][1];
    *active &= ints_less(ints_splat(-1), x | y) & ints_less(x, ints_splat(settings->width)) &
               ints_less(y, ints_splat(settings->height));
    Ints index = ints_select(*active, y, ints_splat(0)) * (int32_t)anchor->pitch +
                 ints_select(*active, x, ints_splat(0)) + anchor_index(anchor, 0, 0);
    return record_gather(anchor->light.items, index);
}

// The instance that a key stands for, unless it is the sky's, a tiny body's or a chain's.
KERNEL_INLINE Ints key_instance(Ints key) {
    return (Ints)((Uints)((key & ~KEY_PREFILTERED) - KEY_FIRST_BODY) / KEY_BODY_STRIDE);
}

// Camera samples that want their indirect and specular signals.
typedef struct {
    Ints x, y;
    Ints keys[GUIDE_SURFACES];
    Real3 point;
    Real3 diffuse, specular; // albedos
    Real3 direct;            // radiance
} AnchorQuery;

// What one anchor has for them.
typedef struct {
    Real3 indirect, specular;
    Mask matches; // it is of their own surface
    Mask moves;
} AnchorSignals;

// Takes the nearest of so many pixels that shows each sample's surface, or else the nearest. A tiny
// body, which its key does not name, is looked for in place, as is what a mirror or glass shows.
KERNEL_INLINE AnchorSignals anchor_signals(const FrameScene *scene,
                                           const Reprojection *reprojection, int anchor,
                                           const AnchorQuery *query, int pixels, Mask active) {
    AnchorSignals found = {.matches = mask_none(), .moves = mask_none()};
    Ints key = query->keys[SURFACE_DIFFUSE];
    Real2 flow = {real_splat(0), real_splat(0)};
    Mask named = active & ints_less(ints_splat(KEY_FIRST_BODY - 1), key) &
                 ints_equal(key, query->keys[SURFACE_SPECULAR]);
    if (mask_any(named)) {
        Ints instance = key_instance(key);
        Warped warped = warp_to_anchor(scene, reprojection, anchor, instance, query->point, named);
        flow = (Real2){real_where(named, warped.flow.x), real_where(named, warped.flow.y)};
        key += KEY_BODY_STRIDE * ints_select(named, warped.instance - instance, ints_splat(0));
        found.moves = warped.moves;
    }
    for (int i = 0; i < pixels && mask_any(active); i++) {
        Mask inside = active;
        RecordLanes light = anchor_light_at(scene, reprojection->pair.anchors[anchor], query->x,
                                            query->y, flow, i, &inside);
        Mask matches = inside & ints_equal((Ints)light.field[SURFACE_DIFFUSE], key),
             taken = i ? matches : inside;
        found.indirect = real3_select(taken, record_vector(&light, 2), found.indirect);
        found.specular = real3_select(taken, record_vector(&light, 5), found.specular);
        found.matches |= matches;
        active = mask_and_not(active, matches);
    }
    return found;
}

typedef struct {
    Real3 signals[SIGNALS]; // but the direct one
    Mask matches[ANCHORS];
    Mask agrees; // both anchors match, and in nearly the same light
} InterpolatedLight;

// Where only one anchor matches, it gives all. `pixels` is 1 or NEIGHBOURHOOD.
KERNEL_FUNCTION void interpolate_light(const FrameScene *scene, const Reprojection *reprojection,
                                       const AnchorQuery *query, int pixels, Mask active,
                                       InterpolatedLight *light) {
    AnchorSignals ends[ANCHORS];
    for (int k = 0; k < ANCHORS; k++) {
        ends[k] = anchor_signals(scene, reprojection, k, query, pixels, active);
        light->matches[k] = ends[k].matches;
    }
    Real weight =
        real_select(ends[0].matches ^ ends[1].matches, real_where(ends[1].matches, real_splat(1)),
                    real_splat(reprojection->pair.weight));
    Real3 indirect = light->signals[SIGNAL_INDIRECT] =
              real3_lerp(ends[0].indirect, ends[1].indirect, weight),
          specular = light->signals[SIGNAL_SPECULAR] =
              real3_lerp(ends[0].specular, ends[1].specular, weight);
    Real3 change =
        real3_add(real3_mul(query->diffuse, real3_sub(ends[1].indirect, ends[0].indirect)),
                  real3_mul(query->specular, real3_sub(ends[1].specular, ends[0].specular)));
    Real brightness = real3_sum(query->direct) + real3_dot(query->diffuse, indirect) +
                      real3_dot(query->specular, specular);
    Real limit = reprojection->max_disagreement * real_select(ends[0].moves | ends[1].moves,
                                                              real_splat(MOVING_TOLERANCE),
                                                              real_splat(STILL_TOLERANCE));
    light->agrees =
        ends[0].matches & ends[1].matches &
        real_less(display_variance(real3_dot(change, change), brightness), limit * limit);
}
