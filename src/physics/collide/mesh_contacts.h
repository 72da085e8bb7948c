// Contacts of triangle meshes. Each triangle gives points with their own normals, which are then
// gathered into manifolds.
#pragma once

#include "physics/collide/narrow_phase.h"
#include "physics/collide/patch.h"

// Appends the manifolds of a mesh and a plane, a mesh or a convex shape, and lowers the separation.
// If `is_smooth`, the other is a sphere that feels the surface as it is drawn.
void collide_mesh(const Collider *mesh, const Collider *other, ContactQuery query, bool is_smooth,
                  ManifoldSet *found);

// Whether a sphere of this radius feels any of the mesh as smooth.
bool mesh_is_smooth_for(const Shape *mesh, double radius);

// The rest is shared among the mesh routines.

// A mesh with its local-to-world transform.
typedef struct {
    const TriMesh *surface;
    Vec3 position;
    Mat3 rotation;
    double scale, size;
} MeshInstance;

static inline Vec3 world_from_mesh(const MeshInstance *mesh, Vec3 point) {
    return vec3_add_scaled(mesh->position, mat3_apply(&mesh->rotation, point), mesh->scale);
}

static inline Vec3 mesh_from_world(const MeshInstance *mesh, Vec3 point) {
    return vec3_scale(mat3_apply_transposed(&mesh->rotation, vec3_sub(point, mesh->position)),
                      1 / mesh->scale);
}

// How far the collision surface lies beyond the mesh's vertices, m.
static inline double mesh_padding(const MeshInstance *mesh) {
    return mesh->surface->closed ? 0 : mesh->scale * mesh->surface->skin;
}

static inline void add_contact(MeshScratch *found, Vec3 position, Vec3 normal, double gap,
                               ContactQuery query) {
    if (gap <= query.margin)
        ARRAY_PUSH(found->points, (ContactPoint){position, normal, gap});
}

// A mesh's triangle, or a whole convex shape.
typedef struct {
    Convex convex;
    const MeshInstance *mesh; // or NULL
    uint32_t triangle;
} ConvexPiece;

void load_triangle(const MeshInstance *mesh, uint32_t triangle, ConvexPiece *piece);

// The first is a triangle. It defers to its neighbours, so that internal edges cause no ghost
// collisions.
void collide_triangle(const ConvexPiece *a, const ConvexPiece *b, ContactQuery query,
                      MeshScratch *found);

// With the triangles in `found->indices`.
void collide_smooth_mesh(const MeshInstance *mesh, const ConvexPiece *sphere, ContactQuery query,
                         MeshScratch *found);
