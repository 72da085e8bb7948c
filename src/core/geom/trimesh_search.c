// Questions that a mesh's tree answers.
#include "core/geom/trimesh.h"

#include "core/geom/span.h"

#define FOR_EACH_IN_LEAF(item, surface, node)                                                      \
    for (const BvhItem *(item) = (surface)->tree.items.items + (node)->first;                      \
         (item) < (surface)->tree.items.items + (node)->first + (node)->count; (item)++)

static double distance_to_box(const Aabb *box, Vec3 point) {
    Aabb3d region = aabb_to_aabb3d(box);
    return vec3_distance(point, vec3_min(vec3_max(point, region.min), region.max));
}

static void find_nearest(const TriMesh *surface, const BvhNode *node, Vec3 point,
                         NearestPoint *nearest) {
    FOR_EACH_IN_LEAF(item, surface, node) {
        Facet facet = mesh_facet(&surface->mesh, item->id);
        Vec3 shares = facet_nearest_shares(&facet, point), found = facet_point(&facet, shares);
        double distance = vec3_distance(point, found);
        if (distance < nearest->distance)
            *nearest = (NearestPoint){distance, item->id, shares, found};
    }
    if (node->count)
        return;
    const BvhNode *children = &surface->tree.nodes.items[node->first];
    double distances[2] = {distance_to_box(&children[0].box, point),
                           distance_to_box(&children[1].box, point)};
    for (int turn = 0, side = distances[1] < distances[0]; turn < 2; turn++, side ^= 1)
        if (distances[side] < nearest->distance)
            find_nearest(surface, &children[side], point, nearest);
}

NearestPoint trimesh_nearest(const TriMesh *surface, Vec3 point, double reach) {
    NearestPoint nearest = {.distance = reach};
    find_nearest(surface, surface->tree.nodes.items, point, &nearest);
    nearest.distance = nearest.distance < reach ? nearest.distance : INFINITY;
    return nearest;
}

// The ray goes a way along which no modeller would line up an edge.
bool trimesh_holds(const TriMesh *surface, Vec3 point) {
    return surface->closed &&
           trimesh_cross(surface, point, (Vec3){0.5386732, 0.7213475, 0.4353157}).exits > 0;
}

double trimesh_distance(const TriMesh *surface, Vec3 point, Vec3 *normal) {
    NearestPoint nearest = trimesh_nearest(surface, point, INFINITY);
    double sign = trimesh_holds(surface, point) ? -1 : 1;
    Facet facet = mesh_facet(&surface->mesh, nearest.triangle);
    *normal = vec3_unit(nearest.distance > 1e-6 * surface->skin
                            ? vec3_scale(vec3_sub(point, nearest.point), sign)
                            : facet_normal(&facet));
    return sign * nearest.distance;
}

typedef struct {
    Vec3 origin, direction, inverse;
} Line;

static void cross_node(const TriMesh *surface, const BvhNode *node, const Line *line,
                       Crossings *crossings) {
    Aabb3d region = aabb3d_expand(aabb_to_aabb3d(&node->box), 1e-6 * surface->skin);
    Span span = span_between(vec3_sub(region.min, line->origin), vec3_sub(region.max, line->origin),
                             line->inverse);
    if (!span.met || span.leave < 0)
        return;
    FOR_EACH_IN_LEAF(item, surface, node) {
        Facet facet = mesh_facet(&surface->mesh, item->id);
        Vec3 shares;
        double t = facet_hit(&facet, line->origin, line->direction, &shares);
        crossings->first = scalar_min(crossings->first, t);
        if (t < INFINITY)
            crossings->exits += vec3_dot(facet_normal(&facet), line->direction) > 0 ? 1 : -1;
    }
    for (uint32_t side = 0; side < 2 && !node->count; side++)
        cross_node(surface, &surface->tree.nodes.items[node->first + side], line, crossings);
}

Crossings trimesh_cross(const TriMesh *surface, Vec3 origin, Vec3 direction) {
    Crossings crossings = {INFINITY, 0};
    Line line = {origin, direction, real3_safe_inverse(direction)};
    cross_node(surface, surface->tree.nodes.items, &line, &crossings);
    return crossings;
}

static double box_reach(const Aabb *box, Vec3 direction) {
    Aabb3d region = aabb_to_aabb3d(box);
    return vec3_dot(vec3_max(vec3_mul(region.min, direction), vec3_mul(region.max, direction)),
                    vec3_all(1));
}

static double reach_within(const TriMesh *surface, const BvhNode *node, Vec3 direction,
                           double best) {
    FOR_EACH_IN_LEAF(item, surface, node) {
        Facet facet = mesh_facet(&surface->mesh, item->id);
        for (int k = 0; k < 3; k++)
            best = scalar_max(best, vec3_dot(facet.at[k], direction));
    }
    if (node->count)
        return best;
    const BvhNode *children = &surface->tree.nodes.items[node->first];
    double reaches[2] = {box_reach(&children[0].box, direction),
                         box_reach(&children[1].box, direction)};
    // Without the allowance for the boxes' rounding, a flat side would be searched all over.
    for (int turn = 0, side = reaches[1] > reaches[0]; turn < 2; turn++, side ^= 1)
        if (reaches[side] - 3e-7 * fabs(reaches[side]) > best)
            best = reach_within(surface, &children[side], direction, best);
    return best;
}

double trimesh_reach(const TriMesh *surface, Vec3 direction) {
    return reach_within(surface, surface->tree.nodes.items, direction, -INFINITY);
}

// A point is taken from the first triangle of its ring alone.
static void list_beyond(const TriMesh *surface, const BvhNode *node, Vec3 direction, double least,
                        Indices *points) {
    if (box_reach(&node->box, direction) < least)
        return;
    FOR_EACH_IN_LEAF(item, surface, node) {
        for (int k = 0; k < 3; k++) {
            uint32_t point = surface->mesh.triangles.items[item->id].at[k];
            if (surface->rings.items[surface->ring_starts.items[point]] == item->id &&
                vec3_dot(surface->mesh.points.items[point], direction) >= least)
                ARRAY_PUSH(*points, point);
        }
    }
    for (uint32_t side = 0; side < 2 && !node->count; side++)
        list_beyond(surface, &surface->tree.nodes.items[node->first + side], direction, least,
                    points);
}

void trimesh_points_beyond(const TriMesh *surface, Vec3 direction, double least, Indices *points) {
    points->count = 0;
    list_beyond(surface, surface->tree.nodes.items, direction, least, points);
}
