// A frame's bonds as the kernels read them. A sphere and the halves of bonds that start at it are
// one primitive, so bonds add no instances, and nothing to any acceleration structure.
#pragma once

#include "core/math/vec3.h"
#include "render/base/aligned_array.h"

// A cylinder with a flat end, from a sphere's centre.
typedef struct {
    Float3 tip;   // from that centre, at the frame's own time
    float radius; // negated if the other half goes on from its tip
} HalfBond;

// While the shutter is open, a tip moves by half of the change in the way to its partner.
typedef struct {
    Float3 separation; // from the sphere to its partner, at the frame's own time
    int32_t partner;   // a handle; the sphere's own, if the half just moves with it
} HalfBondMotion;

typedef struct {
    float reach;           // the radius that bounds it and its halves, while the shutter is open
    float thinnest;        // of all their radii
    uint32_t first, count; // its halves; after an odd number comes one that is all zero
} BondedSphere;

// A half's own colour is sRGB, with red in the lowest byte, and has this bit.
enum { HAS_OWN_COLOR = 1 << 24 };

// A zeroed HalfBonds is empty, and building it again reuses its memory.
typedef struct {
    size_t count;                          // if it is 0, nothing else is set
    ALIGNED_ARRAY(BondedSphere) spheres;   // by the index of a sphere's first transform
    ALIGNED_ARRAY(HalfBond) halves;        // by sphere, and then in the order of the frame's bonds
    ALIGNED_ARRAY(HalfBondMotion) motions; // likewise; set only if the scene has motion
    Indices colors;                        // likewise; empty if no half has its own
    float linear[256];                     // of each byte of those
    bool are_layers;                       // it is of a set of alpha-blended instances
} HalfBonds;

static inline void half_bonds_free(HalfBonds *bonds) {
    free(bonds->spheres.storage.items);
    free(bonds->halves.storage.items);
    free(bonds->motions.storage.items);
    free(bonds->colors.items);
}
