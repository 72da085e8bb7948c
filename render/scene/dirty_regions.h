// What differs between one frame and the next that is drawn in its place. A part of the picture
// whose rays all miss what has changed would come out the same, and so need not be drawn again.
#pragma once

#include "render/scene/frame_scene.h"

// With more, a record of each takes much memory, and seldom is any part of the picture at rest.
enum { MAX_FOLLOWED_BODIES = 200000 };

// Holds every ray that starts in one box, has its direction in another, and goes no further than
// `reach`. It is empty if that is negative.
typedef struct {
    Aabb origins, directions;
    float reach; // m
} Bundle;

// Rays are sorted by their purpose, which keeps each bundle narrow. Further lamps share theirs, and
// rays that go on from a mirror or glass have one for each octant.
enum { BUNDLE_CAMERA, BUNDLE_OCCLUSION, BUNDLE_FIRST_LAMP, LAMP_BUNDLES = 4 };
enum { BUNDLE_FIRST_ONWARD = BUNDLE_FIRST_LAMP + LAMP_BUNDLES, BUNDLES = BUNDLE_FIRST_ONWARD + 8 };

// All the rays that were traced for a part of the picture.
typedef struct {
    Bundle bundles[BUNDLES];
} Sightlines;

typedef struct Snapshot Snapshot;

// A zeroed DirtyRegions has seen no frame.
typedef struct {
    // How many frames in a row, before this one, had its camera, lights and planes. Bodies are
    // followed from 1, so `places` is known from 2.
    int calm_frames;
    Bytes setting, last_setting;
    ARRAY(Snapshot) bodies; // by id
    Bvh places;             // where the changed bodies were, and are
} DirtyRegions;

void changes_find(DirtyRegions *changes, const FrameScene *stage);

// Whether any of the rays could now meet something else.
bool changes_cross(const DirtyRegions *changes, const Sightlines *sightlines);

void changes_free(DirtyRegions *changes);
