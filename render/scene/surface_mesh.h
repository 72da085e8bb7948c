// One part of an imported surface in one frame, prepared as a model is: welded, wound outward and
// smoothed. It depends on that frame alone.
#pragma once

#include "core/base/hash.h"
#include "core/geom/trimesh.h"
#include "core/model/surface_face.h"
#include "render/accel/vertex_paint.h"

// A zeroed SurfaceMesh is empty. Building it again reuses what has not changed.
typedef struct {
    Indices ids;   // of its vertices, in the order that its faces first use them
    Vec3 centre;   // of their bounds
    TriMesh shape; // about that; it has no BVH, and no triangles if none has an area
    ARRAY(Triangle)
    corners; // by the shape's triangle: indices into `ids`, which welding would lose
    Hash geometry;
    VertexPaint paint;
    Vec3 mean_color; // linear
    bool has_one_color;
    Indices places; // scratch, by id
} SurfaceMesh;

// `faces` are indices of the frame's. Returns whether the shape is new. The pool may be NULL.
bool surface_mesh_build(SurfaceMesh *surface, const Scene *scene, const Model *model,
                        const Frame *frame, const Indices *faces, Pool *pool);

// Sets an id for each of the shape's points: that of a vertex which lies there.
void surface_mesh_point_ids(const SurfaceMesh *surface, Indices *ids);

void surface_mesh_free(SurfaceMesh *surface);
