// Robust bounds of a run's motion, with outlier bodies rejected.
//
// It tracks a bounded sample of bodies, so its memory grows with neither their count nor the run.
#pragma once

#include "core/model/frame.h"

// The extent of one body's motion.
typedef struct {
    uint32_t id;
    double radius;      // maximum bounding radius; 0 until it is spawned
    Vec3 first, last;   // its centre
    Aabb3d swept;       // AABB of its centre's path
    Aabb3d swept_above; // the same, while it is above the kill plane
} BodyExtent;

typedef struct {
    const Model *model;
    ARRAY(BodyExtent) extents;
    bool is_subsampled;             // some moving bodies are not tracked, and count only in these:
    Aabb3d first, all_time, latest; // AABBs of all centres: at the start, so far, and now
    Aabb3d partial;                 // the same, of the keyframe that is being added
    size_t next_extent;             // in that keyframe
    Vec3 down;
    double kill_plane; // along `down`, m: nothing to land on lies past it
} ActionBounds;

// `start` is the first keyframe, which places the fixed bodies. The caller frees `extents.items`.
ActionBounds action_bounds_begin(const Scene *scene, const Model *model, const Frame *start);
void action_bounds_add(ActionBounds *bounds, const Frame *frame);
// The same, for a keyframe that comes in parts, by ascending id.
void action_bounds_add_part(ActionBounds *bounds, const Frame *part, bool is_last);

// Whether any body has moved by more than half its radius.
bool action_bounds_has_motion(const ActionBounds *bounds);

// The AABB of the inliers. It is empty if there are no outliers, so nothing should be cropped.
Aabb3d action_bounds_inliers(const ActionBounds *bounds);
