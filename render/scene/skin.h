// Soft-body skinning: a fine triangle mesh, embedded in the body's coarse tetrahedral mesh.
#pragma once

#include "core/model/model.h"
#include "render/accel/render_mesh.h"
#include "render/scene/node_maps.h"

// Barycentric binding of a point to a tetrahedron.
typedef struct {
    Tet tet;
    float weights[4]; // non-negative: they give the nearest point of the tetrahedron
} SkinWeights;

// A vertex is the sum over four nodes of the node's gradient times x, y and z of its term, and the
// node's position times the term's last part, which is the barycentric weight.
typedef struct {
    Tet tet;
    BvhVector terms[4];
} VertexBinding;

// The body's own surface, or one of its decorations, at rest in object space.
typedef struct {
    const SoftBodyDesc *soft_desc;
    Shape shape;
    Pose pose;
    Mesh mesh;
    Bvh bvh;
    WideBvh wide;
    ARRAY(VertexBinding) bindings;
    const struct MeshMaterials *materials; // NULL unless it is drawn in its file's
    const Float3 *emissions;               // see RenderMesh
    uint64_t serial;                       // no other Skin has the same
} Skin;

// `local_pose` is the shape's pose in the body, or NULL if it is the body. `max_triangles` limits
// tessellation, but a mesh keeps all of its own. `bevel` is its material's.
Skin skin_make(const SoftBodyDesc *soft_desc, Shape body, Shape shape, double bevel,
               const Pose *local_pose, size_t max_triangles);
void skin_free(Skin *skin);

// For a point in or near the body.
SkinWeights skin_weights_at(const TetMesh *tet_mesh, Vec3 point);

// The deformed position of that point. `nodes` are the tetrahedral mesh's.
Vec3 skin_weights_apply(const SkinWeights *binding, const TetMesh *tet_mesh, const Float3 *nodes,
                        Vec3 point);

// Node positions at equal steps through the shutter interval.
enum { MAX_MOTION_SEGMENTS = 4 };

typedef struct {
    const Float3 *now, *steps[MAX_MOTION_SEGMENTS + 1];
    int segments; // 0 if `now` holds throughout
    int slices;
} MotionSteps;

static inline int motion_segment_count(int slices) {
    return slices < MAX_MOTION_SEGMENTS ? slices : MAX_MOTION_SEGMENTS;
}

// Leaves fewer segments, or none, if the nodes keep within the tolerance of those.
void motion_steps_simplify(MotionSteps *motion, size_t nodes, double tolerance);

// Sets a mesh for each of the skins, which are all of one body. Meshes that already have that shape
// are left as they are.
void skins_deform(const Skin *skins, size_t count, const MotionSteps *motion, bool needs_wide_bvh,
                  RenderMesh *meshes);
