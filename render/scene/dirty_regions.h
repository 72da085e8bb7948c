// Dirty regions: what differs between a frame and the next one rendered into the same image.
// A tile whose rays all miss the changed bodies would come out the same, so it is reused.
#pragma once

#include "render/scene/frame_scene.h"

// Above this, the snapshots take much memory, and a tile is seldom unchanged.
enum { MAX_TRACKED_BODIES = 200000 };

// Bounds every ray whose origin is in one AABB, whose direction is in another, and whose length is
// at most `t_max`. It is empty if that is negative.
typedef struct {
    Aabb origins, directions;
    float t_max; // m
} RayBounds;

// Rays are grouped by purpose, which keeps each group's bounds tight. Further lights share the
// shadow groups, and reflected or refracted rays have one group per octant.
enum { RAY_GROUP_CAMERA, RAY_GROUP_OCCLUSION, RAY_GROUP_FIRST_SHADOW, SHADOW_RAY_GROUPS = 4 };
enum {
    RAY_GROUP_FIRST_SECONDARY = RAY_GROUP_FIRST_SHADOW + SHADOW_RAY_GROUPS,
    RAY_GROUPS = RAY_GROUP_FIRST_SECONDARY + 8
};

// Bounds of all the rays traced for one tile.
typedef struct {
    RayBounds groups[RAY_GROUPS];
} TileRayBounds;

typedef struct BodySnapshot BodySnapshot;

// A zeroed DirtyRegions has seen no frame.
typedef struct {
    // Consecutive earlier frames with this one's camera, lights and planes. Bodies are tracked from
    // 1, so `boxes` is valid from 2.
    int stable_frames;
    Bytes globals, last_globals;
    ARRAY(BodySnapshot) bodies; // by id
    Bvh boxes;                  // old and new bounds of the changed bodies
} DirtyRegions;

void dirty_regions_update(DirtyRegions *dirty, const FrameScene *frame_scene);

// Whether any of the tile's rays could now hit something else.
bool dirty_regions_overlap(const DirtyRegions *dirty, const TileRayBounds *tile_bounds);

void dirty_regions_free(DirtyRegions *dirty);
