// BVH queries on a triangle mesh, in doubles: closest point, inside test, ray cast and support.
#include "core/geom/trimesh.h"

#include "core/geom/span.h"

#define FOR_EACH_IN_LEAF(item, surface, node)                                                      \
    for (const BvhItem *(item) = (surface)->tree.items.items + (node)->first;                      \
         (item) < (surface)->tree.items.items + (node)->first + (node)->count; (item)++)

static double distance_to_box(const Aabb *box, Vec3 point) {
    Aabb3d bounds = aabb_to_aabb3d(box);
    return vec3_distance(point, vec3_min(vec3_max(point, bounds.min), bounds.max));
}

static void closest_in_node(const TriMesh *surface, const BvhNode *node, Vec3 point,
                            ClosestPoint *closest) {
    FOR_EACH_IN_LEAF(item, surface, node) {
        Facet facet = mesh_facet(&surface->mesh, item->id);
        Vec3 barycentrics = facet_closest_barycentrics(&facet, point),
             found = facet_point(&facet, barycentrics);
        double distance = vec3_distance(point, found);
        if (distance < closest->distance)
            *closest = (ClosestPoint){distance, item->id, barycentrics, found};
    }
    if (node->count)
        return;
    const BvhNode *children = &surface->tree.nodes.items[node->first];
    double distances[2] = {distance_to_box(&children[0].box, point),
                           distance_to_box(&children[1].box, point)};
    for (int visit = 0, side = distances[1] < distances[0]; visit < 2; visit++, side ^= 1)
        if (distances[side] < closest->distance)
            closest_in_node(surface, &children[side], point, closest);
}

ClosestPoint trimesh_closest_point(const TriMesh *surface, Vec3 point, double max_distance) {
    ClosestPoint closest = {.distance = max_distance};
    closest_in_node(surface, surface->tree.nodes.items, point, &closest);
    closest.distance = closest.distance < max_distance ? closest.distance : INFINITY;
    return closest;
}

// By winding number, along a direction with which no modeller would line up an edge.
bool trimesh_contains(const TriMesh *surface, Vec3 point) {
    return surface->closed &&
           trimesh_ray_cast(surface, point, (Vec3){0.5386732, 0.7213475, 0.4353157}).winding > 0;
}

double trimesh_distance(const TriMesh *surface, Vec3 point, Vec3 *normal) {
    ClosestPoint closest = trimesh_closest_point(surface, point, INFINITY);
    double sign = trimesh_contains(surface, point) ? -1 : 1;
    Facet facet = mesh_facet(&surface->mesh, closest.triangle);
    *normal = vec3_normalize(closest.distance > 1e-6 * surface->skin
                                 ? vec3_scale(vec3_sub(point, closest.point), sign)
                                 : facet_normal(&facet));
    return sign * closest.distance;
}

typedef struct {
    Vec3 origin, direction, inverse;
} MeshRay;

static void ray_cast_node(const TriMesh *surface, const BvhNode *node, const MeshRay *ray,
                          RayCrossings *crossings) {
    Aabb3d bounds = aabb3d_expand(aabb_to_aabb3d(&node->box), 1e-6 * surface->skin);
    Span span = span_between(vec3_sub(bounds.min, ray->origin), vec3_sub(bounds.max, ray->origin),
                             ray->inverse);
    if (!span.intersects || span.leave < 0)
        return;
    FOR_EACH_IN_LEAF(item, surface, node) {
        Facet facet = mesh_facet(&surface->mesh, item->id);
        Vec3 barycentrics;
        double t = facet_hit(&facet, ray->origin, ray->direction, &barycentrics);
        crossings->first = scalar_min(crossings->first, t);
        if (t < INFINITY)
            crossings->winding += vec3_dot(facet_normal(&facet), ray->direction) > 0 ? 1 : -1;
    }
    for (uint32_t side = 0; side < 2 && !node->count; side++)
        ray_cast_node(surface, &surface->tree.nodes.items[node->first + side], ray, crossings);
}

RayCrossings trimesh_ray_cast(const TriMesh *surface, Vec3 origin, Vec3 direction) {
    RayCrossings crossings = {INFINITY, 0};
    MeshRay ray = {origin, direction, real3_safe_inverse(direction)};
    ray_cast_node(surface, surface->tree.nodes.items, &ray, &crossings);
    return crossings;
}

static double aabb_support(const Aabb *box, Vec3 direction) {
    Aabb3d bounds = aabb_to_aabb3d(box);
    return vec3_dot(vec3_max(vec3_mul(bounds.min, direction), vec3_mul(bounds.max, direction)),
                    vec3_splat(1));
}

static double support_in_node(const TriMesh *surface, const BvhNode *node, Vec3 direction,
                              double best) {
    FOR_EACH_IN_LEAF(item, surface, node) {
        Facet facet = mesh_facet(&surface->mesh, item->id);
        for (int k = 0; k < 3; k++)
            best = scalar_max(best, vec3_dot(facet.at[k], direction));
    }
    if (node->count)
        return best;
    const BvhNode *children = &surface->tree.nodes.items[node->first];
    double supports[2] = {aabb_support(&children[0].box, direction),
                          aabb_support(&children[1].box, direction)};
    // Without the allowance for the boxes' rounding, a flat side would be searched all over.
    for (int visit = 0, side = supports[1] > supports[0]; visit < 2; visit++, side ^= 1)
        if (supports[side] - 3e-7 * fabs(supports[side]) > best)
            best = support_in_node(surface, &children[side], direction, best);
    return best;
}

double trimesh_support(const TriMesh *surface, Vec3 direction) {
    return support_in_node(surface, surface->tree.nodes.items, direction, -INFINITY);
}

// A vertex is reported only from the first triangle of its ring.
static void collect_beyond(const TriMesh *surface, const BvhNode *node, Vec3 direction,
                           double threshold, Indices *points) {
    if (aabb_support(&node->box, direction) < threshold)
        return;
    FOR_EACH_IN_LEAF(item, surface, node) {
        for (int k = 0; k < 3; k++) {
            uint32_t point = surface->mesh.triangles.items[item->id].at[k];
            if (surface->rings.items[surface->ring_starts.items[point]] == item->id &&
                vec3_dot(surface->mesh.points.items[point], direction) >= threshold)
                ARRAY_PUSH(*points, point);
        }
    }
    for (uint32_t side = 0; side < 2 && !node->count; side++)
        collect_beyond(surface, &surface->tree.nodes.items[node->first + side], direction,
                       threshold, points);
}

void trimesh_vertices_beyond(const TriMesh *surface, Vec3 direction, double threshold,
                             Indices *points) {
    points->count = 0;
    collect_beyond(surface, surface->tree.nodes.items, direction, threshold, points);
}
