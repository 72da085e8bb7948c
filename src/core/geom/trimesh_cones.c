// A cone of normals for each node of a mesh's tree (Johnson and Cohen, 2001). Two meshes can come
// to touch only where they face each other, which rules out most pairs of nearby triangles.
#include "core/geom/trimesh.h"

#define ANY_WAY ((NormalCone){{0, 1, 0}, 2})

static double angle_between(Vec3 a, Vec3 b) {
    return scalar_atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

static NormalCone cone_union(NormalCone a, NormalCone b) {
    if (a.angle >= PI / 2 || b.angle >= PI / 2)
        return ANY_WAY;
    Vec3 first = a.axis, second = b.axis;
    double apart = angle_between(first, second), share = (apart + b.angle - a.angle) / 2;
    if (share <= 0 || share >= apart)
        return share <= 0 ? a : b;
    SinCos turn = scalar_sin_cos_turns(share / (2 * PI));
    Vec3 axis = vec3_add_scaled(vec3_scale(first, turn.cos), vec3_unit(vec3_across(second, first)),
                                turn.sin);
    return (NormalCone){axis, (a.angle + share)};
}

// Each triangle's cone takes in those round its corners. At a free edge anything may lead.
static NormalCone cone_of_triangle(const TriMesh *surface, const Vec3 *normals, const bool *is_free,
                                   uint32_t index) {
    enum { MAX_IN_A_RING = 64 };
    Vec3 own = normals[index], furthest = own;
    double least = 1;
    for (int k = 0; k < 3; k++) {
        uint32_t point = surface->mesh.triangles.items[index].at[k];
        if (is_free[point] ||
            surface->ring_starts.items[point + 1] - surface->ring_starts.items[point] >
                MAX_IN_A_RING)
            return ANY_WAY;
        FOR_EACH_IN_RING(other, surface, point) {
            double cosine = vec3_dot(normals[*other], own);
            furthest = cosine < least ? normals[*other] : furthest;
            least = scalar_min(least, cosine);
        }
    }
    return least > 0 ? (NormalCone){own, angle_between(own, furthest)} : ANY_WAY;
}

void trimesh_find_cones(TriMesh *surface, const Vec3 *normals) {
    const Bvh *tree = &surface->tree;
    bool *is_free = memory_new(surface->mesh.points.count, sizeof *is_free);
    for (size_t i = 0; i < 3 * surface->mesh.triangles.count; i++) {
        const uint32_t *at = surface->mesh.triangles.items[i / 3].at;
        if (surface->across.items[i / 3].at[i % 3] == NO_POINT)
            is_free[at[i % 3]] = is_free[at[(i + 1) % 3]] = true;
    }
    ARRAY_RESIZE(surface->cones, tree->nodes.count);
    NormalCone *cones = surface->cones.items;
    for (size_t i = tree->nodes.count; i-- > 0;) {
        const BvhNode *node = &tree->nodes.items[i];
        if (!node->count)
            cones[i] = cone_union(cones[node->first], cones[node->first + 1]);
        for (uint32_t k = 0; k < node->count; k++) {
            NormalCone own =
                cone_of_triangle(surface, normals, is_free, tree->items.items[node->first + k].id);
            cones[i] = k ? cone_union(cones[i], own) : own;
        }
    }
    free(is_free);
}
