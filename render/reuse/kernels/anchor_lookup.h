// Follows points into the anchors, and interpolates the indirect light that those found there.
#pragma once

#include "render/film/kernels/row_buffer_access.h"
#include "render/reuse/reprojection.h"
#include "render/scene/kernels/camera.h"

// A sample's signals may differ between the anchors by this many times what a cell's mean may.
#define SIGNAL_TOLERANCE 2.f

// A flow beyond any image, in pixels.
#define LOST_FLOW 1e5f

// Optical flow to an anchor, in pixels. At least one lane must be active.
KERNEL_INLINE Real2 flow_to_anchor(const FrameScene *scene, const Reprojection *reprojection,
                                   int anchor, Ints instance, Real3 point, Mask active) {
    RecordLanes warp = record_load(reprojection->warps.items, ANCHORS * instance + anchor, active);
    Real3 axis = record_vector(&warp, 0), tangent = real3_cross(axis, point);
    Real3 turned = real3_add_scaled(
        point, real3_add_scaled(real3_cross(axis, tangent), tangent, warp.field[3]), real_splat(2));
    Real2 to = project_to_raster(scene, &reprojection->cameras[anchor],
                                 real3_add_scaled(record_vector(&warp, 4), turned, warp.field[7])),
          from = project_to_raster(scene, &reprojection->snapshot.camera, point);
    Real2 flow = {to.x - from.x, to.y - from.y};
    Mask found = active & real_positive(warp.field[7]) &
                 real_less(real_abs(flow.x) + real_abs(flow.y), real_splat(LOST_FLOW));
    return (Real2){real_select(found, flow.x, real_splat(LOST_FLOW)),
                   real_select(found, flow.y, real_splat(LOST_FLOW))};
}

// The AnchorLight nearest to where the flow takes those pixels. Lanes that leave the image become
// inactive.
KERNEL_INLINE RecordLanes anchor_light_at(const FrameScene *scene, const Anchor *anchor, Ints x,
                                          Ints y, Real2 flow, Mask *active) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    x += ints_from_real(real_round(flow.x));
    y += ints_from_real(real_round(flow.y));
    *active &= ints_less(ints_splat(-1), x | y) & ints_less(x, ints_splat(settings->width)) &
               ints_less(y, ints_splat(settings->height));
    Ints index = ints_select(*active, y, ints_splat(0)) * (int32_t)anchor->pitch +
                 ints_select(*active, x, ints_splat(0)) + anchor_index(anchor, 0, 0);
    return record_gather(anchor->light.items, index);
}

// The instance that a key stands for, unless it is the sky's, a tiny body's or a chain's.
KERNEL_INLINE Ints key_instance(Ints key) {
    return (Ints)((Uints)(key - KEY_FIRST_BODY) / KEY_BODY_STRIDE);
}

// Camera samples that want their indirect and specular signals.
typedef struct {
    Ints x, y;
    Ints keys[GUIDE_SURFACES];
    Real3 point;
    Real3 diffuse, specular; // albedos
    Real3 direct;            // radiance
} AnchorQuery;

// It is 0 for a tiny body, which its key does not name, and for what shows in a mirror or glass.
KERNEL_INLINE Real2 surface_flow(const FrameScene *scene, const Reprojection *reprojection,
                                 int anchor, const AnchorQuery *query, Mask active) {
    Ints key = query->keys[SURFACE_DIFFUSE];
    active &= ints_less(ints_splat(KEY_FIRST_BODY - 1), key) &
              ints_equal(key, query->keys[SURFACE_SPECULAR]);
    if (!mask_any(active))
        return (Real2){real_splat(0), real_splat(0)};
    Real2 flow =
        flow_to_anchor(scene, reprojection, anchor, key_instance(key), query->point, active);
    return (Real2){real_where(active, flow.x), real_where(active, flow.y)};
}

// Sets the two signals, and returns the lanes where they can be trusted: both anchors show the same
// surface, and in nearly the same light.
KERNEL_FUNCTION Mask interpolate_signals(const FrameScene *scene, const Reprojection *reprojection,
                                         const AnchorQuery *query, Mask active,
                                         Real3 signals[SIGNALS]) {
    Ints key = query->keys[SURFACE_DIFFUSE];
    active &=
        ints_less(ints_splat(KEY_FIRST_BODY - 1), query->keys[SURFACE_SPECULAR]) &
        (ints_equal(key, query->keys[SURFACE_SPECULAR]) | mask_if(!reprojection->camera_moves));
    Real3 indirect[ANCHORS], specular[ANCHORS];
    UNROLLED for (int k = 0; k < ANCHORS; k++) {
        Real2 flow = surface_flow(scene, reprojection, k, query, active);
        RecordLanes light = anchor_light_at(scene, reprojection->pair.anchors[k], query->x,
                                            query->y, flow, &active);
        active &= ints_equal((Ints)light.field[SURFACE_DIFFUSE], key);
        indirect[k] = record_vector(&light, 2);
        specular[k] = record_vector(&light, 5);
    }
    Real weight = real_splat(reprojection->pair.weight);
    signals[SIGNAL_INDIRECT] = real3_lerp(indirect[0], indirect[1], weight);
    signals[SIGNAL_SPECULAR] = real3_lerp(specular[0], specular[1], weight);
    Real3 change = real3_add(real3_mul(query->diffuse, real3_sub(indirect[1], indirect[0])),
                             real3_mul(query->specular, real3_sub(specular[1], specular[0])));
    Real brightness = real3_sum(query->direct) +
                      real3_dot(query->diffuse, signals[SIGNAL_INDIRECT]) +
                      real3_dot(query->specular, signals[SIGNAL_SPECULAR]);
    float limit = SIGNAL_TOLERANCE * reprojection->max_disagreement;
    return active & real_less(display_variance(real3_dot(change, change), brightness),
                              real_splat(limit * limit));
}

// Like interpolate_signals, for rays that trace no path if it fails. Each anchor gives the nearest
// pixel that shows the ray's surface. With none, the ray is mostly in a crack, where less light
// arrives than beside it.
KERNEL_FUNCTION void borrow_anchor_signals(const FrameScene *scene,
                                           const Reprojection *reprojection,
                                           const AnchorQuery *query, Mask active,
                                           Real3 signals[SIGNALS]) {
    static const float NEIGHBOURS[][2] = {{0, 0}, {0, -1}, {0, 1}, {-1, 0}, {1, 0}};
    const float crack_weight = 1e-4f, crack_light = 0.6f;
    Real3 indirect = real3_splat(0), specular = real3_splat(0);
    Real total = real_splat(0);
    for (int k = 0; k < ANCHORS; k++) {
        Real2 flow = surface_flow(scene, reprojection, k, query, active);
        float share = k ? reprojection->pair.weight : 1 - reprojection->pair.weight;
        Mask unmatched = active;
        for (size_t i = 0; i < COUNT_OF(NEIGHBOURS) && mask_any(unmatched); i++) {
            Mask inside = unmatched;
            RecordLanes light = anchor_light_at(
                scene, reprojection->pair.anchors[k], query->x, query->y,
                (Real2){flow.x + NEIGHBOURS[i][0], flow.y + NEIGHBOURS[i][1]}, &inside);
            Ints key = (Ints)light.field[SURFACE_DIFFUSE];
            Mask matches = inside & ints_equal(key, query->keys[SURFACE_DIFFUSE]);
            Real weight = real_select(
                matches, real_splat(share),
                real_where(inside & ints_have_bit(key, KEY_DIFFUSE), real_splat(crack_weight)));
            Real scale = real_select(matches, weight, crack_light * weight);
            indirect = real3_add_scaled(indirect, record_vector(&light, 2), scale);
            specular = real3_add_scaled(specular, record_vector(&light, 5), scale);
            total += weight;
            unmatched = mask_and_not(unmatched, matches);
        }
    }
    signals[SIGNAL_INDIRECT] = real3_scale(indirect, 1 / real_maxf(total, 1e-9f));
    signals[SIGNAL_SPECULAR] = real3_scale(specular, 1 / real_maxf(total, 1e-9f));
}
