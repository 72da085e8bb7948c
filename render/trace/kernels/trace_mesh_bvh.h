// Mesh BVH traversal and watertight ray-triangle intersection. Coherent rays traverse the binary
// BVH as a packet. Incoherent ones each test all children of a wide node at once, as in
// trace_stream.h. Both give the same bits.
#pragma once

#include "render/accel/render_mesh.h"
#include "render/materials/kernels/mesh_attributes.h"
#include "render/trace/kernels/ray_aabb.h"

enum { NO_TRIANGLE = INT32_MAX };

// Rays in a mesh's object space and scale. Distances along them are still in metres.
typedef struct {
    Rays rays;
    Real scale;    // the instance's size over the mesh's
    Real t_min;    // exclusive
    Real distance; // t_max until there is a hit
    Ints triangle;
    Mask active;
} MeshRayQuery;

typedef struct {
    Real3 corners[3];
    Real3 normal; // not normalized
} TriangleLanes;

KERNEL_INLINE SlabRay mesh_slab_ray(const RenderMesh *mesh, const MeshRayQuery *mesh_query) {
    SlabRay slab_ray = slab_ray_from(&mesh_query->rays);
    Real3 error = real3_splat(4 * RAY_EPSILON * mesh->size);
    return (SlabRay){real3_add(slab_ray.origin_high, error), real3_sub(slab_ray.origin_low, error),
                     real3_scale(slab_ray.inverse_direction, mesh_query->scale)};
}

// Returns each line's whole interval, but `intersects` is set only where it overlaps [t_min,
// t_max].
KERNEL_INLINE Span slab_test_unclipped(const SlabRay *slab_ray, Real3 low, Real3 high, Real t_min,
                                       Real t_max) {
    Span span = span_between(real3_sub(low, slab_ray->origin_high),
                             real3_sub(high, slab_ray->origin_low), slab_ray->inverse_direction);
    span.intersects = real_less_equal(real_max(span.enter, t_min), real_min(span.leave, t_max));
    return span;
}

KERNEL_INLINE Span mesh_query_aabb(const MeshRayQuery *mesh_query, const SlabRay *slab_ray,
                                   const Aabb *box) {
    Span span =
        slab_test_unclipped(slab_ray, broadcast_vector(box->min), broadcast_vector(box->max),
                            mesh_query->t_min, mesh_query->distance);
    span.intersects &= mesh_query->active;
    return span;
}

KERNEL_INLINE TriangleLanes triangles_gather(const RenderMesh *mesh, const RecordLanes *record,
                                             Real time) {
    Real segment_time = time * mesh->segments_per_slice;
    Ints segment = ints_from_real(segment_time),
         first = segment * (int32_t)mesh->rest->points.count;
    TriangleLanes triangles = {.normal = record_vector(record, 3)};
    UNROLLED for (int k = 0; k < 3; k++) {
        RecordLanes vertex = record_gather(mesh->vertices.items, first + (Ints)record->field[k]);
        triangles.corners[k] = record_vector(&vertex, 0);
        if (mesh->segments)
            triangles.corners[k] = real3_add_scaled(triangles.corners[k], record_vector(&vertex, 3),
                                                    segment_time - real_from_ints(segment));
    }
    if (mesh->segments)
        triangles.normal = real3_cross(real3_sub(triangles.corners[1], triangles.corners[0]),
                                       real3_sub(triangles.corners[2], triangles.corners[0]));
    return triangles;
}

KERNEL_INLINE TriangleLanes triangle_broadcast(const RenderMesh *mesh, uint32_t index, Real time) {
    if (mesh->segments) {
        RecordLanes record = record_broadcast(mesh->triangles.items, index);
        return triangles_gather(mesh, &record, time);
    }
    const MeshTriangle *triangle = &mesh->triangles.items[index];
    const MeshVertex *vertices = mesh->vertices.items;
    return (TriangleLanes){{real3_from_float3(vertices[triangle->at[0]].position),
                            real3_from_float3(vertices[triangle->at[1]].position),
                            real3_from_float3(vertices[triangle->at[2]].position)},
                           real3_from_float3(triangle->normal)};
}

// The hits that are not in a cut-out, or in another layer of the model. A sheet with a triangle for
// each side shows the one that faces the ray.
KERNEL_FUNCTION Mask outside_holes(const RenderMesh *mesh, Ints triangle, Real3 edge_functions,
                                   Mask hits) {
    MeshPoint point = {mesh->rest, triangle,
                       real3_scale(edge_functions, 1 / real3_sum(edge_functions))};
    if (mesh->materials->surface->doubled)
        hits &= real_less(real3_sum(edge_functions), real_splat(0));
    return layer_covers(mesh->materials, &point, hits);
}

// The vertices are projected into `ray_frame`, whose z is the ray. Adjacent triangles then get
// exactly opposite edge functions, so no ray slips between them (Woop et al., "Watertight
// ray/triangle intersection", 2013). The distance is clamped to the interval of the triangle's
// AABB, so that no traversal order can cull it. It is 0 for a miss.
KERNEL_INLINE Real intersect_triangles(const RenderMesh *mesh, Ints indices,
                                       const TriangleLanes *triangles, Real3 origin,
                                       const Onb *ray_frame, Real scale, Span box) {
    Real x[3], y[3];
    UNROLLED for (int k = 0; k < 3; k++) {
        Real3 offset = real3_sub(triangles->corners[k], origin);
        x[k] = real3_dot(offset, ray_frame->x);
        y[k] = real3_dot(offset, ray_frame->y);
    }
    Real3 edge_functions = {x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0],
                            x[0] * y[1] - y[0] * x[1]};
    Mask inside = box.intersects & (real_less(real3_min_component(edge_functions), real_splat(0)) ^
                                    real_positive(real3_max_component(edge_functions)));
    if (!mask_any(inside))
        return real_splat(0);
    Real distance = scale * real3_dot(real3_sub(triangles->corners[0], origin), triangles->normal) /
                    real3_dot(ray_frame->z, triangles->normal);
    inside &= real_positive(distance);
    if (__builtin_expect(mesh->has_holes, 0))
        inside = outside_holes(mesh, indices, edge_functions, inside);
    return real_where(inside, real_min(real_max(distance, box.enter), box.leave));
}

KERNEL_INLINE void test_triangle(const RenderMesh *mesh, const BvhItem *item,
                                 const SlabRay *slab_ray, const Onb *ray_frame, RayQuery query,
                                 MeshRayQuery *mesh_query) {
    Span box = mesh_query_aabb(mesh_query, slab_ray, &item->box);
    if (!mask_any(box.intersects))
        return;
    TriangleLanes triangles = triangle_broadcast(mesh, item->id, mesh_query->rays.time);
    Ints triangle = ints_splat((int32_t)item->id);
    Real distance = intersect_triangles(mesh, triangle, &triangles, mesh_query->rays.origin,
                                        ray_frame, mesh_query->scale, box);
    Mask strictly_closer =
        real_less(mesh_query->t_min, distance) & real_less(distance, mesh_query->distance);
    Mask closer = strictly_closer | (box.intersects & real_less(mesh_query->t_min, distance) &
                                     real_less_equal(distance, mesh_query->distance) &
                                     ints_less(triangle, mesh_query->triangle));
    mesh_query->distance = real_select(closer, distance, mesh_query->distance);
    mesh_query->triangle = ints_select(closer, triangle, mesh_query->triangle);
    if (query == ANY_HIT)
        mesh_query->active = mask_and_not(mesh_query->active, strictly_closer);
}

KERNEL_INLINE void traverse_mesh_packet(const RenderMesh *mesh, const SlabRay *slab_ray,
                                        RayQuery query, MeshRayQuery *mesh_query) {
    const Bvh *bvh = mesh->bvh;
    Onb ray_frame = onb_from_z(mesh_query->rays.direction);
    unsigned signs = direction_signs(mesh_query->rays.direction, mesh_query->active);
    const BvhNode *stack[BVH_MAX_DEPTH + 1];
    stack[0] = bvh->nodes.items;
    for (int top = 1; top > 0 && mask_any(mesh_query->active);) {
        const BvhNode *node = stack[--top];
        for (; !node->count &&
               mask_any(mesh_query_aabb(mesh_query, slab_ray, &node->box).intersects);) {
            unsigned near_child = signs >> node->axis & 1;
            stack[top++] = &bvh->nodes.items[node->first + (near_child ^ 1)];
            node = &bvh->nodes.items[node->first + near_child];
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            test_triangle(mesh, &bvh->items.items[i], slab_ray, &ray_frame, query, mesh_query);
    }
}

enum {
    MESH_NODE_BATCH = 16,
    // Popped one at a time, the traversal is depth first and never needs more than this.
    MESH_NODE_RESERVE = WIDE_CHILDREN * (BVH_MAX_DEPTH + 2),
    MESH_NODE_CAPACITY = 1024 + MESH_NODE_RESERVE,
    MESH_TRIANGLE_CAPACITY = WIDE_CHILDREN * (MESH_NODE_BATCH + 2),
};

// Pending (ray, node) visits and (ray, triangle) tests.
typedef struct {
    _Alignas(CACHE_LINE) float rays[LANES][8]; // origin, direction, time and scale
    int32_t node_ray[MESH_NODE_CAPACITY], node_index[MESH_NODE_CAPACITY];
    int32_t triangle_ray[MESH_TRIANGLE_CAPACITY], triangle_index[MESH_TRIANGLE_CAPACITY];
    float enter[MESH_TRIANGLE_CAPACITY], leave[MESH_TRIANGLE_CAPACITY];
    float limit[LANES]; // t_max; negative once a ray is done
    unsigned node_count, triangle_count;
} TraversalQueue;

KERNEL_INLINE Real3 broadcast_lane(const Real3 *a, int lane) {
    return (Real3){real_splat(a->x[lane]), real_splat(a->y[lane]), real_splat(a->z[lane])};
}

KERNEL_INLINE void visit_mesh_nodes(const WideBvh *bvh, const SlabRay *slab_rays,
                                    const MeshRayQuery *mesh_query, TraversalQueue *queue) {
    unsigned count = 1;
    if (MESH_NODE_CAPACITY - queue->node_count >=
        MESH_NODE_RESERVE + WIDE_CHILDREN * MESH_NODE_BATCH)
        count = queue->node_count < MESH_NODE_BATCH ? queue->node_count : MESH_NODE_BATCH;
    unsigned node_count = queue->node_count - count, triangle_count = queue->triangle_count;
    int32_t lanes[MESH_NODE_BATCH], nodes[MESH_NODE_BATCH];
    memcpy(lanes, queue->node_ray + node_count, sizeof lanes);
    memcpy(nodes, queue->node_index + node_count, sizeof nodes);
    for (unsigned k = 0; k < count; k++)
        prefetch_range(&bvh->nodes.items[nodes[k]], &bvh->nodes.items[nodes[k]] + 1);
    for (unsigned k = 0; k < count; k++) {
        int32_t lane = lanes[k];
        const WideBvhNode *node = &bvh->nodes.items[nodes[k]];
        SlabRay slab_ray = {broadcast_lane(&slab_rays->origin_high, lane),
                            broadcast_lane(&slab_rays->origin_low, lane),
                            broadcast_lane(&slab_rays->inverse_direction, lane)};
        UNROLLED for (int first = 0; first < WIDE_CHILDREN; first += LANES) {
            Span span = slab_test_unclipped(
                &slab_ray, children_corner(node->min, first), children_corner(node->max, first),
                real_splat(mesh_query->t_min[lane]), real_splat(queue->limit[lane]));
            Ints children = (Ints)real_load_unaligned(node->children + first);
            Mask inner = span.intersects & ints_less(ints_splat(0), children);
            Mask leaves = span.intersects & ints_less(children, ints_splat(0));
            real_store_unaligned(queue->node_ray + node_count, (Real)ints_splat(lane));
            real_store_unaligned(queue->node_index + node_count,
                                 real_compress(inner, (Real)children));
            node_count += mask_count(inner);
            real_store_unaligned(queue->triangle_ray + triangle_count, (Real)ints_splat(lane));
            real_store_unaligned(queue->triangle_index + triangle_count,
                                 real_compress(leaves, (Real)~children));
            real_store_unaligned(queue->enter + triangle_count, real_compress(leaves, span.enter));
            real_store_unaligned(queue->leave + triangle_count, real_compress(leaves, span.leave));
            triangle_count += mask_count(leaves);
        }
    }
    queue->node_count = node_count;
    queue->triangle_count = triangle_count;
}

// Pops up to LANES tests from the end of the queue.
KERNEL_INLINE void test_queued_triangles(const RenderMesh *mesh, RayQuery query,
                                         TraversalQueue *queue, MeshRayQuery *mesh_query) {
    unsigned count = queue->triangle_count < LANES ? queue->triangle_count : LANES;
    unsigned first = queue->triangle_count -= count;
    Span box = {mask_below((int)count), real_load_unaligned(queue->enter + first),
                real_load_unaligned(queue->leave + first)};
    RecordLanes ray = record_gather(
        queue->rays,
        (Ints)real_where(box.intersects, real_load_unaligned(queue->triangle_ray + first)));
    Ints indices =
        (Ints)real_where(box.intersects, real_load_unaligned(queue->triangle_index + first));
    RecordLanes record = record_gather(mesh->triangles.items, indices);
    TriangleLanes triangles = triangles_gather(mesh, &record, ray.field[6]);
    Onb ray_frame = onb_from_z(record_vector(&ray, 3));
    Real distances = intersect_triangles(mesh, indices, &triangles, record_vector(&ray, 0),
                                         &ray_frame, ray.field[7], box);
    for (unsigned remaining = mask_bits(real_positive(distances)); remaining;
         remaining &= remaining - 1) {
        int k = __builtin_ctz(remaining);
        int32_t lane = queue->triangle_ray[first + (unsigned)k],
                triangle = queue->triangle_index[first + (unsigned)k];
        float distance = distances[k], limit = queue->limit[lane];
        if (distance <= mesh_query->t_min[lane] || distance > limit ||
            (distance == limit && triangle > mesh_query->triangle[lane]))
            continue;
        mesh_query->distance[lane] = distance;
        mesh_query->triangle[lane] = triangle;
        queue->limit[lane] = query == ANY_HIT && distance < limit ? -1 : distance;
    }
}

KERNEL_FUNCTION void traverse_mesh_wide(const RenderMesh *mesh, const SlabRay *slab_ray,
                                        RayQuery query, MeshRayQuery *mesh_query) {
    TraversalQueue queue;
    Real3 origin = mesh_query->rays.origin, direction = mesh_query->rays.direction;
    Real fields[8] = {origin.x,
                      origin.y,
                      origin.z,
                      direction.x,
                      direction.y,
                      direction.z,
                      mesh_query->rays.time,
                      mesh_query->scale};
    uint32_t lanes[LANES];
    real_store_unaligned(lanes, (Real)ints_iota());
    real_scatter(queue.rays[0], lanes, fields);
    real_store_unaligned(queue.limit, mesh_query->distance);
    real_store_unaligned(queue.node_ray, real_compress(mesh_query->active, (Real)ints_iota()));
    real_store_unaligned(queue.node_index, real_splat(0));
    queue.node_count = mask_count(mesh_query->active);
    queue.triangle_count = 0;
    while (queue.node_count) {
        visit_mesh_nodes(&mesh->wide, slab_ray, mesh_query, &queue);
        while (queue.triangle_count >= (queue.node_count ? LANES : 1))
            test_queued_triangles(mesh, query, &queue, mesh_query);
    }
}

KERNEL_INLINE bool is_incoherent(const MeshRayQuery *mesh_query) {
    Real3 first_direction =
        broadcast_lane(&mesh_query->rays.direction, mask_first(mesh_query->active));
    return mask_any(mesh_query->active &
                    real_less(real3_dot(first_direction, mesh_query->rays.direction),
                              real_splat(0.98f))) ||
           mask_count(mesh_query->active) <= LANES / 8;
}

// With ANY_HIT, a ray may stop at any hit before its t_max.
KERNEL_FUNCTION void trace_mesh(const RenderMesh *mesh, RayQuery query, MeshRayQuery *result) {
    MeshRayQuery mesh_query = *result;
    SlabRay slab_ray = mesh_slab_ray(mesh, &mesh_query);
    mesh_query.active =
        mesh_query_aabb(&mesh_query, &slab_ray, &mesh->bvh->nodes.items->box).intersects;
    if (!mask_any(mesh_query.active))
        return;
    if (mesh->wide.members.count && is_incoherent(&mesh_query)) {
        SlabRay copy = slab_ray;
        Mask active = result->active;
        result->active = mesh_query.active;
        traverse_mesh_wide(mesh, &copy, query, result);
        result->active = active;
        return;
    }
    traverse_mesh_packet(mesh, &slab_ray, query, &mesh_query);
    result->distance = mesh_query.distance;
    result->triangle = mesh_query.triangle;
}
