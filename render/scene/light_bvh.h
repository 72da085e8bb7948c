// Light BVH over the emissive bodies, which lets a shading point choose one by distance, size and
// orientation (Conty Estevez and Kulla, "Importance sampling of many lights with adaptive tree
// splitting", 2018).
#pragma once

#include "core/geom/bvh.h"
#include "render/base/aligned_array.h"

typedef struct {
    Float3 centre; // weighted by power
    // By axis, the top halves of two floats: above, the intensity seen along that axis, as a share
    // of the scene's; below, how far the emitters extend from the centre, m.
    uint32_t packed[3];
    float spread;  // the mean squared distance of the light from the centre, m^2
    int32_t child; // the first of two, which is even; or the complement of an instance's index
} LightNode;

enum { LIGHT_ROOT = 1 };

typedef struct {
    Aabb box;       // over the shutter interval
    Vec3 intensity; // radiance times projected area, along each axis
    double spread;
    uint32_t instance;
} Emitter;

// A zeroed LightBvh is empty. Fill `emitters`, then build; building again reuses the memory.
typedef struct {
    ARRAY(Emitter) emitters;
    ALIGNED_ARRAY(LightNode) nodes;
    Indices parents; // by node
    Indices leaves;  // by instance; 0 unless it is in the tree
    bool has_meshes; // whose triangles are sampled
} LightBvh;

// `origin` is where the boxes' origin lies in the world.
void light_bvh_build(LightBvh *bvh, size_t instances, Vec3 origin);
void light_bvh_free(LightBvh *bvh);
