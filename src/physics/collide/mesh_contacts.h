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

// Directions closer than this are the same, rad.
#define SAME_ANGLE 2e-3

// Whether an offset rises along a unit direction by more than this sine.
static inline bool rises(Vec3 offset, Vec3 direction, double sine) {
    double rise = vec3_dot(offset, direction);
    return rise > 0 && rise * rise > sine * sine * vec3_dot(offset, offset);
}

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

static inline double mesh_skin(const MeshInstance *mesh) {
    return mesh->scale * mesh->surface->skin;
}

// How far the collision surface lies beyond the mesh's vertices, m.
static inline double mesh_padding(const MeshInstance *mesh) {
    return mesh->surface->closed ? 0 : mesh_skin(mesh);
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

// A triangle of a mesh's core, in world space, with the vertices and edges that belong to it.
typedef struct {
    const MeshInstance *mesh;
    uint32_t index;
    unsigned vertices, edges; // a bit for each; an edge that is flat, or hollow, belongs to none
    Facet facet;
    Vec3 front;
    Vec3 wings[3]; // from the start of each of those edges to the far vertex of the neighbour
} MeshTriangle;

void mesh_triangle_load(const MeshInstance *mesh, uint32_t index, MeshTriangle *triangle);

// Whether a point lies over the face; or, if it `may_slide`, within the margin of it over a
// neighbour that slopes down to it. It needs no vertices, edges or wings.
bool faces_point(const MeshTriangle *face, Vec3 point, bool may_slide, ContactQuery query);

// Fails, and adds nothing, if they cross.
bool collide_triangles_apart(const MeshTriangle *a, const MeshTriangle *b, ContactQuery query,
                             MeshScratch *found);

void collide_mesh_pair(const MeshInstance *a, const MeshInstance *b, ContactQuery query,
                       MeshScratch *found);

// With the triangles in `found->indices`.
void collide_smooth_mesh(const MeshInstance *mesh, const ConvexPiece *sphere, ContactQuery query,
                         MeshScratch *found);
