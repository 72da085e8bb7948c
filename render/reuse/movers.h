// Movers: the instances that change too much between two anchors for interpolation to follow. They
// can pass a pixel, or shade it, with no sign of that in either anchor.
#pragma once

#include "render/film/cell_modes.h"
#include "render/reuse/anchor.h"

// An error in the light shows more on a surface that is still than on one that moves.
typedef enum { RECEIVER_STILL, RECEIVER_MOVING, RECEIVERS } Receiver;

// A rounded, oriented box round such an instance, where it is now or where an anchor has it.
typedef struct {
    Float3 centre, half, axes[3];
    float radius;           // of the rounding, which adds to `half`; m
    float size;             // the instance's middle half extent, m
    float halos[RECEIVERS]; // within this of the box, indirect light cannot be interpolated; m
    bool is_slow;           // it can be interpolated, but its shadow on what is still cannot
} Mover;

// An emissive body, whose shadows are part of the indirect signal.
typedef struct {
    Float3 centre;
    float radius;
} EmitterSphere;

enum { MAX_EMITTER_SPHERES = 8 };

// A zeroed Movers is empty. Finding them again reuses its memory.
typedef struct {
    ARRAY(Mover) items;
    Bvh boxes;
    Bvh halos; // of those that have any
    EmitterSphere emitters[MAX_EMITTER_SPHERES];
    int emitter_count;
    CellMode min_mode; // of every cell, for changes that reach the whole image
} Movers;

// The error that interpolation may add, as a share of white on a display.
float interpolation_tolerance(const ResolvedSettings *settings);

// The farthest that an instance of that middle half extent may move from anchor to anchor, and be
// interpolated; m.
double max_interpolated_travel(const ResolvedSettings *settings, double size, double pixel_size);

void movers_clear(Movers *movers);

// `movers` must be empty. `frame` includes the extra instances, and `now` is its snapshot.
void movers_find(Movers *movers, const FrameScene *frame_scene, const Frame *frame,
                 const SceneSnapshot *now, const AnchorPair *pair);

void movers_free(Movers *movers);
