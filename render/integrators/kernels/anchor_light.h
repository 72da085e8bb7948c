// Light from the anchors for camera samples, in place of their paths; see render/reuse.
#pragma once

#include "render/integrators/kernels/first_hit.h"
#include "render/reuse/kernels/anchor_lookup.h"

// `direct` is the samples' own direct signal.
KERNEL_INLINE AnchorQuery anchor_query(const CameraPacket *primary, const FirstHit *hit,
                                       Real3 direct) {
    return (AnchorQuery){primary->x,
                         primary->y,
                         {hit->guides[SURFACE_DIFFUSE].key, hit->guides[SURFACE_SPECULAR].key},
                         hit->point,
                         hit->diffuse,
                         hit->specular,
                         remodulate_direct(hit->emission, hit->diffuse, direct)};
}

// Sets the indirect and specular signals, and returns the lanes where they can be trusted. Those of
// tiny bodies cannot, nor those behind mirrors and glass if the camera moves.
KERNEL_INLINE Mask reuse_anchor_light(const FrameScene *scene, const Reprojection *reprojection,
                                      const AnchorQuery *query, Mask active,
                                      Real3 signals[SIGNALS]) {
    Ints first = query->keys[SURFACE_SPECULAR];
    active &=
        ints_less(ints_splat(KEY_FIRST_BODY - 1), first) &
        (ints_equal(query->keys[SURFACE_DIFFUSE], first) | mask_if(!reprojection->camera_moves));
    InterpolatedLight light;
    interpolate_light(scene, reprojection, query, 1, active, &light);
    for (int k = SIGNAL_INDIRECT; k < SIGNALS; k++)
        signals[k] = light.signals[k];
    return light.agrees;
}
