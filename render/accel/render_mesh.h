// A triangle mesh and its BVHs (a BLAS), in object space. All instances of a rigid shape share one.
// A soft body's is refitted for each frame, and an imported surface's is built again.
#pragma once

#include "core/geom/mesh.h"
#include "core/geom/shape.h"
#include "render/accel/wide_bvh.h"
#include "render/sampling/distribution1d.h"

typedef struct {
    Float3 position, velocity; // at the start of a motion segment; m per segment
    float unused[2];
} MeshVertex;

typedef struct {
    uint32_t at[3];
    Float3 normal; // computed in doubles, as floats would tilt a sliver's; unset if moving
    float unused[2];
} MeshTriangle;

// Cofactor matrix of the deformation gradient at a vertex, which transforms normals.
typedef struct {
    Float3 column[3];
} NormalMatrix;

// A zeroed RenderMesh is empty. Rebuilding it reuses its memory.
typedef struct {
    const Mesh *rest; // with a normal at every corner
    const Bvh *bvh;   // over the triangles, throughout their motion
    WideBvh wide;     // only in path mode
    ALIGNED_ARRAY(MeshTriangle) triangles;
    ALIGNED_ARRAY(MeshVertex) vertices; // by motion segment, then by vertex
    int segments;                       // 0 if the vertices are static
    float segments_per_slice;
    float size; // the largest half extent of an instance of scale 1, m
    bool closed;
    bool is_ball; // it is rigid, and all of it lies near one sphere about its origin
    bool has_uvs;
    bool has_holes;                        // rays must ask its materials
    const struct MeshMaterials *materials; // NULL unless it is drawn in its file's
    const struct VertexPaint *paint;       // NULL unless it is a surface of several colours
    Float3 *tangents;       // by corner; NULL unless it is rigid and has a normal map
                            // Only if it emits light. The area is at scale 1, m^2.
    Distribution1D by_area; // empty unless it fills little of its box
    float area;
    // With `materials`, triangles count by their light, and the area is that which would give as
    // much at the mean `radiance`.
    const Float3 *emissions; // by triangle; borrowed
    float radiance;
    // Only for a soft body.
    Shape rest_shape;
    Pose rest_pose;                      // of that shape, in the body
    ARRAY(NormalMatrix) normal_matrices; // by vertex
    // Also for a surface.
    Bvh refitted;
    Vec3 half; // of the box about the body's centre that bounds it over the shutter interval
    uint64_t
        skin; // the serial number of the Skin that it was made from, or a surface's shape's hash
    uint64_t hash; // changes when the vertices or their colours do
} RenderMesh;

// Borrows the mesh and its BVH.
void render_mesh_build_rigid(RenderMesh *render_mesh, const Mesh *mesh, const Bvh *bvh,
                             bool needs_wide_bvh);

// For a mesh whose vertices have been set. The BVHs are those of the rest shape; `wide` may be
// NULL.
void render_mesh_refit(RenderMesh *mesh, const Bvh *bvh, const WideBvh *wide);

// Whether its texture coordinates vary at all.
bool mesh_has_uvs(const Mesh *mesh);

// Sets `by_area`, `area` and `radiance`, from the vertices halfway through their motion.
void render_mesh_weigh_triangles(RenderMesh *mesh);

void render_mesh_free(RenderMesh *mesh);

// The surface at a point of a triangle, in the mesh's object space and scale.
typedef struct {
    Vec3 barycentrics;
    Vec3 geometric_normal;
    Vec3 normal;                  // interpolated, on the same side
    Vec3 rest_point, rest_normal; // in the frame of the rest shape
    bool is_reversed;             // the file's normals point to the other side
    bool is_flat;                 // at rest, it is not part of a curved surface
    // How far the smooth surface may rise above this triangle, on its front and on its back. Shadow
    // rays must start there, or the terminator would show facets (Hanika, "Hacking the shadow
    // terminator", 2021).
    double terminator_offset[2];
    double max_coordinate; // magnitude, over its vertices
} MeshInteraction;

// `time` is in slices.
MeshInteraction render_mesh_interaction(const RenderMesh *mesh, uint32_t index, Vec3 point,
                                        float time);
