// Rotational motion blur: how an instance turns within a time slice, and the space that it sweeps.
#pragma once

#include "render/scene/frame_scene.h"

// An instance's motion through one time slice: it turns steadily about a pivot that moves linearly.
typedef struct {
    Pose pose;      // the pivot's starting position plus `arm`, and the orientation halfway through
    Vec3 velocity;  // the pivot's, m per slice
    Vec3 axis, arm; // see SliceSpin
    double angle;   // rad
} SliceMotion;

// The instance must be present at both ends of the slice. An orbit that departs from its chord by
// less than `tolerance` metres is left out.
SliceMotion slice_motion_of(const FrameScene *frame_scene, uint32_t id, size_t slice,
                            double tolerance);

// Whether the time samples alone could miss whole turns in that slice.
bool slice_turns_fast(const FrameScene *frame_scene, uint32_t id, size_t slice);

// Grows an instance's bounds halfway through a slice to hold it at every angle. `edges` go from its
// centre to the faces of its box, and are zero for a sphere. All are in any one frame of reference.
Aabb3d spin_bounds(Aabb3d bounds, const Mat3 *edges, Vec3 axis, Vec3 arm, double angle);
