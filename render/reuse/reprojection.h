// Bidirectional reprojection (Yang et al., "Image-based bidirectional scene reprojection", 2011):
// how a frame's points map into the anchors before and after it, and where that is not enough.
#pragma once

#include "render/film/cell_modes.h"
#include "render/reuse/anchor.h"

enum { ANCHORS = 2 };

typedef struct {
    const Anchor *anchors[ANCHORS];
    float weight; // of the later one, from 0 to 1
} AnchorPair;

// Takes an instance's points from this frame to where they are in an anchor.
typedef struct {
    Float3 rotation; // a quaternion's vector part
    float rotation_scalar;
    Float3 translation;
    float scale; // 0 if it is absent from the anchor
} InstanceWarp;

// A rounded, oriented box round an instance that moves or changes, now or as an anchor has it.
typedef struct {
    Float3 centre, half, axes[3];
    float radius; // of the rounding, which adds to `half`; m
    float size;   // its middle half extent, m
    float halo;   // within this of the box, its indirect light cannot be interpolated, m
} Mover;

// An emissive body, whose shadows are part of the indirect signal.
typedef struct {
    Float3 centre;
    float radius;
} EmitterSphere;

enum { MAX_EMITTER_SPHERES = 8 };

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
    bool camera_moves;
    bool has_flow;     // else every point is where it is in both anchors
    CellMode min_mode; // of every cell
    float tolerance;   // the error that interpolation may add, as a share of white on a display
    float max_disagreement; // the difference between the anchors that stands for that error
    ALIGNED_ARRAY(InstanceWarp) warps; // by instance, then by anchor; the sky's are last
    int32_t sky;                       // its index as an instance
    ARRAY(Mover) movers;
    Bvh mover_bvh; // their boxes, without halos
    Bvh halo_bvh;  // those that have halos, with them
    EmitterSphere emitters[MAX_EMITTER_SPHERES];
    int emitter_count;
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
           (reprojection->has_flow || reprojection->movers.count);
}

// The farthest that an instance of that middle half extent may move from anchor to anchor, and not
// be a mover; m.
double max_warped_travel(const ResolvedSettings *settings, double size, double pixel_size);

// Sets all but the probes and the modes.
void reprojection_build(Reprojection *reprojection, const FrameScene *frame_scene,
                        const Frame *frame, AnchorPair pair);

void reprojection_free(Reprojection *reprojection);
