// A normal cone for each node of a mesh's BVH (Johnson and Cohen, 2001). Two meshes can come to
// touch only where they face each other, which culls most pairs of nearby triangles.
#include "core/geom/trimesh.h"

#include <sched.h>

#define FULL_CONE ((NormalCone){{0, 1, 0}, 2})

// Less is rounding in a file, rad.
#define FLAT_BEND 2e-4

static double angle_between(Vec3 a, Vec3 b) {
    return scalar_atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

static NormalCone cone_union(NormalCone a, NormalCone b) {
    if (a.angle >= PI / 2 || b.angle >= PI / 2)
        return FULL_CONE;
    Vec3 first = a.axis, second = b.axis;
    double between = angle_between(first, second), shift = (between + b.angle - a.angle) / 2;
    if (shift <= 0 || shift >= between)
        return shift <= 0 ? a : b;
    SinCos rotation = scalar_sin_cos_turns(shift / (2 * PI));
    Vec3 axis = vec3_add_scaled(vec3_scale(first, rotation.cos),
                                vec3_normalize(vec3_reject(second, first)), rotation.sin);
    return (NormalCone){axis, (a.angle + shift)};
}

// Each triangle's cone includes the normals round its vertices. At a boundary edge it is the full
// cone.
static NormalCone cone_of_triangle(const TriMesh *surface, const Vec3 *normals,
                                   const bool *is_boundary, uint32_t index) {
    enum { MAX_VALENCE = 64 };
    Vec3 normal = normals[index], furthest = normal;
    double min_cosine = 1;
    for (int k = 0; k < 3; k++) {
        uint32_t point = surface->mesh.triangles.items[index].at[k];
        if (is_boundary[point] ||
            surface->ring_starts.items[point + 1] - surface->ring_starts.items[point] > MAX_VALENCE)
            return FULL_CONE;
        FOR_EACH_IN_RING(other, surface, point) {
            double cosine = vec3_dot(normals[*other], normal);
            furthest = cosine < min_cosine ? normals[*other] : furthest;
            min_cosine = scalar_min(min_cosine, cosine);
        }
    }
    return min_cosine > 0 ? (NormalCone){normal, angle_between(normal, furthest)} : FULL_CONE;
}

// Of a triangle whose cone is not full.
static int hollow_sides(const TriMesh *surface, Vec3 normal, uint32_t index) {
    const Mesh *mesh = &surface->mesh;
    int sides = HOLLOW_FRONT | HOLLOW_BACK;
    for (int k = 0; k < 3 && sides; k++) {
        uint32_t point = mesh->triangles.items[index].at[k];
        FOR_EACH_IN_RING(other, surface, point) {
            Facet facet = mesh_facet(mesh, *other);
            Vec3 offset =
                vec3_sub(facet_point(&facet, vec3_splat(1.0 / 3)), mesh->points.items[point]);
            double rise = vec3_dot(offset, normal);
            if (rise * rise > FLAT_BEND * FLAT_BEND * vec3_dot(offset, offset))
                sides &= rise > 0 ? HOLLOW_FRONT : HOLLOW_BACK;
        }
    }
    return sides;
}

static void build_cones(const TriMesh *surface, const Vec3 *normals) {
    const Bvh *tree = &surface->tree;
    bool *is_boundary = memory_new(surface->mesh.points.count, sizeof *is_boundary);
    for (size_t i = 0; i < 3 * surface->mesh.triangles.count; i++) {
        const uint32_t *at = surface->mesh.triangles.items[i / 3].at;
        if (surface->opposite.items[i / 3].at[i % 3] == NO_VERTEX)
            is_boundary[at[i % 3]] = is_boundary[at[(i + 1) % 3]] = true;
    }
    NormalCone *cones = surface->cones->by_node = memory_new(tree->nodes.count, sizeof *cones);
    surface->cones->hollow_sides = memory_new(surface->mesh.triangles.count, 1);
    for (size_t i = tree->nodes.count; i-- > 0;) {
        const BvhNode *node = &tree->nodes.items[i];
        if (!node->count)
            cones[i] = cone_union(cones[node->first], cones[node->first + 1]);
        for (uint32_t k = 0; k < node->count; k++) {
            uint32_t id = tree->items.items[node->first + k].id;
            NormalCone cone = cone_of_triangle(surface, normals, is_boundary, id);
            surface->cones->hollow_sides[id] =
                (unsigned char)(cone.angle < PI / 2 && !surface->has_seams
                                    ? hollow_sides(surface, normals[id], id)
                                    : 0);
            cones[i] = k ? cone_union(cones[i], cone) : cone;
        }
    }
    free(is_boundary);
}

void trimesh_build_normal_cones(const TriMesh *surface) {
    if (atomic_exchange(&surface->cones->is_claimed, true)) {
        while (!atomic_load(&surface->cones->is_built))
            sched_yield();
        return;
    }
    Vec3 *normals = memory_new(surface->mesh.triangles.count, sizeof *normals);
    for (size_t i = 0; i < surface->mesh.triangles.count; i++) {
        Facet facet = mesh_facet(&surface->mesh, i);
        normals[i] = vec3_normalize(facet_normal(&facet));
    }
    build_cones(surface, normals);
    free(normals);
    atomic_store(&surface->cones->is_built, true);
}
