// A triangle mesh as the kernels want it, in its body's own axes. One serves every body of a rigid
// form. A soft body's is set again for each frame.
#pragma once

#include "core/geom/mesh.h"
#include "render/accel/wide_bvh.h"

typedef struct {
    Float3 place, drift; // at the start of a stretch of the shutter's time, and how far it goes
    float unused[2];
} CarvedPoint;

typedef struct {
    uint32_t at[3];
    Float3 normal; // found in doubles, since floats would tilt a sliver's; not set if points drift
    float unused[2];
} CarvedFacet;

// What a deformation does to the normals at a point.
typedef struct {
    Float3 column[3];
} Warp;

// A zeroed Carving is empty. Setting it again reuses its memory.
typedef struct {
    const Mesh *rest; // with a normal at every corner
    const Bvh *tree;  // of the facets, wherever they go
    WideTree wide;    // only in path mode
    RECORDS(CarvedFacet) facets;
    RECORDS(CarvedPoint) points; // all of them for each stretch in turn
    int stretches;               // 0 if the points stand still
    float stretches_a_slice;
    float size; // the greatest half side of a body that has it at its own scale, m
    bool closed;
    // Only if it is soft.
    Shape rest_shape;
    Pose rest_pose;    // of that shape, in the body
    ARRAY(Warp) warps; // by point
    Bvh refitted;
    uint64_t stamp; // changes when the points do
} Carving;

// Borrows the mesh and its tree.
void carving_set_rigid(Carving *carving, const Mesh *mesh, const Bvh *tree, bool needs_wide_tree);

// For a carving whose points have been set. `tree` is that of the rest shape.
void carving_fit(Carving *carving, const Bvh *tree, bool needs_wide_tree);

void carving_free(Carving *carving);

// The surface at a point of a facet, in the carving's axes and scale.
typedef struct {
    Vec3 facing;                  // the facet's own normal
    Vec3 normal;                  // the smooth one, on the same side
    Vec3 rest_point, rest_normal; // in the axes of the rest shape
    bool is_flat;                 // at rest, it is not part of a curved surface
    // How far the smooth surface that the facets stand for may rise above this one, on the side
    // that it faces and on the other. Shadows must start there, or they would show the facets
    // (Hanika, "Hacking the shadow terminator", 2021).
    double bulge[2];
    double reach; // of its corners, along any axis
} Touch;

// `time` is in slices.
Touch carving_touch(const Carving *carving, uint32_t index, Vec3 point, float time);
