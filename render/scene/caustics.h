// Which bodies cast caustics in a frame, and the photon maps that hold their light.
// Light whose first bounce is off a caster's specular lobes is carried by photons, to the first
// rough surface. Shadow rays and camera paths bring the rest.
#pragma once

#include "render/accel/photon_map.h"

// Bits of a body's role.
enum {
    CASTS_REFLECTION = 1,
    CASTS_REFRACTION = 2,     // it stops shadow rays; they go straight through any other glass
    REFRACTS_SHADOW_RAYS = 4, // it is a ClearBox
    REFLECTS_SHADOW_RAYS = 8, // it is a FlatMirror
};

// How much of the light that a body refracts or emits is left to photons, from 0 to 1. Shadow rays
// take the rest straight through the glass, so that a change from one to the other is gradual.
typedef struct {
    float refracted, emitted;
} PhotonShares;

// A large, still box of clear glass or water. See refracted_sun.h.
typedef struct {
    uint32_t instance;
    Float3 centre, half, axes[3];
    float ior;
} ClearBox;

enum { MAX_CLEAR_BOXES = 4 };

// A large, still, thin box that is polished. See mirrored_light.h.
typedef struct {
    uint32_t instance;
    Float3 centre, normal, across, down; // the last two are over its half sizes
    float half_thickness;
} FlatMirror;

enum { MAX_FLAT_MIRRORS = 8 };

// A zeroed Caustics has none.
typedef struct {
    Indices casters;            // instances
    Indices roles;              // by instance; only if there are casters
    ARRAY(PhotonShares) shares; // likewise
    ClearBox clear_boxes[MAX_CLEAR_BOXES];
    FlatMirror mirrors[MAX_FLAT_MIRRORS];
    int clear_box_count, mirror_count;
    Vec3 camera;      // in world coordinates
    Indices emitters; // the emissive instances that send photons
    // The smooth map's TEXEL_PROPERTY tells how noisy the sharp map is. The others' is the width of
    // their kernels, m.
    PhotonMap sharp, smooth;
    PhotonMap blurred; // for paths that have bounced, where a focus would make fireflies
} Caustics;
