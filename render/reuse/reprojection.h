// Bidirectional reprojection (Yang et al., "Image-based bidirectional scene reprojection", 2011):
// how a frame's points map into the anchors before and after it, and where that is not enough.
#pragma once

#include "render/reuse/movers.h"

// Takes an instance's points from this frame to where they are in an anchor.
typedef struct {
    Float3 rotation; // the vector part of a quaternion whose scalar part is not negative
    int32_t index;   // of the instance there
    Float3 translation;
    float scale; // 0 if it is absent from the anchor
} InstanceWarp;

// What the probe ray at a corner of a cell found. Flows are in pixels, x and then y by anchor.
enum {
    PROBE_FLOW,
    PROBE_MODE = 2 * ANCHORS,
    PROBE_INSTANCE,
    PROBE_DISTANCE,
    PROBE_HIDDEN,
    PROBE_PLANES
};

// A zeroed Reprojection is ready. Building it again reuses its memory.
typedef struct Reprojection {
    AnchorPair pair;
    SceneSnapshot snapshot;      // of this frame
    CameraData cameras[ANCHORS]; // in this frame's coordinates
    bool is_copy;                // of its first anchor
    bool camera_moves;
    bool has_flow;     // else every point is where it is in both anchors
    CellMode min_mode; // of every cell
    float tolerance;   // the error that interpolation may add, as a share of white on a display
    float max_disagreement; // the difference between the anchors that stands for that error
    ALIGNED_ARRAY(InstanceWarp) warps; // by instance, then by anchor; the sky's are last
    int32_t sky;                       // its index as an instance
    Movers movers;
    // By row of corners, then by plane. The pitch is that of `modes`.
    ALIGNED_ARRAY(float) probes;
    Bytes modes;
    size_t pitch;
    Bytes changed_rows; // by row of cells: whether the image differs from the last
} Reprojection;

static inline float *probe_row(const Reprojection *reprojection, int row, int plane) {
    return reprojection->probes.items +
           ((size_t)row * PROBE_PLANES + (size_t)plane) * reprojection->pitch;
}

static inline bool reprojection_needs_probes(const Reprojection *reprojection) {
    return reprojection->min_mode != CELL_TRACE &&
           (reprojection->has_flow || reprojection->movers.items.count);
}

// Sets all but the probes and the modes.
void reprojection_build(Reprojection *reprojection, const FrameScene *frame_scene,
                        const Frame *frame, AnchorPair pair);

void reprojection_free(Reprojection *reprojection);
