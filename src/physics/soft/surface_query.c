// Refits a soft body's collision surface as it deforms, and finds closest points and normals on it.
//
// The boxes are refitted in every step, so they are SIMD floats, measured from a corner of the
// body. TriMesh's own refit and query took a sixth of the time of a heap of soft balls.
#include "physics/soft/surface.h"

typedef int32_t Mask4 __attribute__((vector_size(16)));

static Float4 float4_select(Mask4 mask, Float4 a, Float4 b) {
    return (Float4)((mask & (Mask4)a) | (~mask & (Mask4)b));
}

static Float4 float4_min(Float4 a, Float4 b) { return float4_select(a < b, a, b); }
static Float4 float4_max(Float4 a, Float4 b) { return float4_select(a > b, a, b); }

static Float4 local_point(const SoftBody *soft, Vec3 point) {
    Vec3 offset = vec3_sub(point, soft->surface_bounds.min);
    return (Float4){(float)offset.x, (float)offset.y, (float)offset.z};
}

static SurfaceBox box_union(SurfaceBox a, SurfaceBox b) {
    return (SurfaceBox){float4_min(a.min, b.min), float4_max(a.max, b.max)};
}

static inline SurfaceBox triangle_box(const SoftBody *soft, uint32_t triangle) {
    const uint32_t *at = soft->surface.mesh.triangles.items[triangle].at;
    Float4 a = soft->surface_points[at[0]], b = soft->surface_points[at[1]],
           c = soft->surface_points[at[2]];
    return (SurfaceBox){float4_min(a, float4_min(b, c)), float4_max(a, float4_max(b, c))};
}

static void refit_boxes(SoftBody *soft) {
    const Bvh *tree = &soft->surface.tree;
    SurfaceBox *boxes = soft->surface_boxes;
    for (size_t i = 0; i < soft->surface.mesh.points.count; i++)
        soft->surface_points[i] = local_point(soft, soft->surface.mesh.points.items[i]);
    for (size_t i = tree->nodes.count; i-- > 0;) {
        const BvhNode *node = &tree->nodes.items[i];
        SurfaceBox box = node->count ? triangle_box(soft, tree->items.items[node->first].id)
                                     : box_union(boxes[node->first], boxes[node->first + 1]);
        for (uint32_t k = 1; k < node->count; k++)
            box = box_union(box, triangle_box(soft, tree->items.items[node->first + k].id));
        boxes[i] = box;
    }
}

static void update_vertices(SoftBody *soft) {
    Aabb3d bounds = AABB3D_EMPTY;
    for (size_t i = 0; i < soft->surface.mesh.points.count; i++) {
        const SurfaceVertex *vertex = &soft->surface_vertices[i];
        Vec3 point = attachment_position(soft, vertex->weights, vertex->count);
        soft->surface.mesh.points.items[i] = point;
        bounds = aabb3d_union(bounds, (Aabb3d){point, point});
    }
    soft->surface_bounds = bounds;
}

void soft_surface_update(SoftBody *soft, bool with_bvh) {
    if (!soft->surface_is_current) {
        update_vertices(soft);
        soft->surface_is_current = true;
        soft->bvh_is_current = false;
    }
    if (with_bvh && !soft->bvh_is_current) {
        refit_boxes(soft);
        soft->bvh_is_current = true;
    }
}

typedef struct {
    const SoftBody *soft;
    Vec3 point;
    Float4 local;
    ClosestPoint closest; // with the square of the distance
} ClosestQuery;

static inline double squared_distance(SurfaceBox box, Float4 point) {
    Float4 offset = point - float4_min(float4_max(point, box.min), box.max);
    offset *= offset;
    return offset[0] + offset[1] + offset[2];
}

static void search_triangle(ClosestQuery *query, uint32_t triangle) {
    if (squared_distance(triangle_box(query->soft, triangle), query->local) >=
        query->closest.distance)
        return;
    Facet facet = mesh_facet(&query->soft->surface.mesh, triangle);
    Vec3 barycentrics = facet_closest_barycentrics(&facet, query->point),
         found = facet_point(&facet, barycentrics);
    Vec3 offset = vec3_sub(query->point, found);
    if (vec3_dot(offset, offset) < query->closest.distance)
        query->closest = (ClosestPoint){vec3_dot(offset, offset), triangle, barycentrics, found};
}

static void search_node(ClosestQuery *query, uint32_t index) {
    const Bvh *tree = &query->soft->surface.tree;
    const BvhNode *node = &tree->nodes.items[index];
    for (uint32_t k = 0; k < node->count; k++)
        search_triangle(query, tree->items.items[node->first + k].id);
    if (node->count)
        return;
    const SurfaceBox *children = &query->soft->surface_boxes[node->first];
    double low = squared_distance(children[0], query->local),
           high = squared_distance(children[1], query->local);
    uint32_t nearer = high < low;
    if (scalar_min(low, high) < query->closest.distance)
        search_node(query, node->first + nearer);
    if (scalar_max(low, high) < query->closest.distance)
        search_node(query, node->first + 1 - nearer);
}

ClosestPoint soft_surface_closest_point(const SoftBody *soft, Vec3 point, double max_distance) {
    double limit = max_distance * max_distance;
    ClosestQuery query = {soft, point, local_point(soft, point), {.distance = limit}};
    search_node(&query, 0);
    query.closest.distance =
        query.closest.distance < limit ? sqrt(query.closest.distance) : INFINITY;
    return query.closest;
}

Vec3 soft_surface_normal(const SoftBody *soft, uint32_t vertex) {
    Vec3 sum = {0};
    FOR_EACH_IN_RING(triangle, &soft->surface, vertex) {
        Facet facet = mesh_facet(&soft->surface.mesh, *triangle);
        sum = vec3_add(sum, facet_normal(&facet));
    }
    return vec3_normalize(sum);
}
