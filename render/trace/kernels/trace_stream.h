// Ray stream traversal of a 16-wide BVH, for incoherent rays that gain nothing from packets.
// SIMD runs across children instead of rays: one ray tests all children of a node at once. Each
// (ray, child) that passes is queued, and the queues are drained in batches with no branch that
// depends on a ray, so the CPU overlaps many rays' work and never mispredicts. The price is that a
// ray cannot go front to back and stop early, so in a large BVH it searches a short range first,
// and a longer one if it finds nothing.
#pragma once

#include "render/trace/kernels/trace_bvh.h"

enum {
    STREAM_RAYS = 512,
    STREAM_PACKETS = STREAM_RAYS / LANES,
    STREAM_NODE_BATCH = 64,
    // Popped one at a time, the traversal is depth first and never needs more than this.
    STREAM_NODE_RESERVE = WIDE_CHILDREN * (BVH_MAX_DEPTH + 2),
    STREAM_NODE_CAPACITY = 4096 + STREAM_NODE_RESERVE,
    STREAM_LEAF_CAPACITY = WIDE_CHILDREN * (STREAM_NODE_BATCH + 2),
    MAX_PACKET_ITEMS = 8, // up to this many, packet traversal is as fast
    MAX_RANGE_STEPS = 5,
};

typedef struct {
    Rays rays;
    HitLanes hits;
} RayHit;

// Two records of eight floats.
typedef struct {
    float origin[3], direction[3], time, unused;
    float origin_high[3], inverse_direction[3], error, limit;
} StreamRay;

typedef struct {
    _Alignas(CACHE_LINE) StreamRay rays[STREAM_RAYS];
    float distance[STREAM_RAYS];
    int32_t body[STREAM_RAYS];
    // Pending node visits, and pending instance tests.
    int32_t node_ray[STREAM_NODE_CAPACITY], node_index[STREAM_NODE_CAPACITY];
    int32_t leaf_ray[STREAM_LEAF_CAPACITY], leaf_item[STREAM_LEAF_CAPACITY];
    unsigned node_count, leaf_count;
} RayStream;

// Pops up to LANES instance tests from the end of the queue.
KERNEL_INLINE void test_queued_leaves(const FrameScene *scene, ShapeKind kind, RayQuery query,
                                      RayStream *stream) {
    unsigned count = stream->leaf_count < LANES ? stream->leaf_count : LANES;
    stream->leaf_count -= count;
    Mask active = mask_below((int)count);
    Ints ray = (Ints)real_load_unaligned(stream->leaf_ray + stream->leaf_count);
    Ints handle = ~(Ints)real_load_unaligned(stream->leaf_item + stream->leaf_count);
    ray = ints_select(active, ray, ints_splat(ray[0]));
    RecordLanes record = record_gather(stream->rays, 2 * ray);
    Rays rays = {record_vector(&record, 0), record_vector(&record, 3), record.field[6]};
    handle = ints_select(active, handle, ints_splat(handle[0]));
    InstanceLanes instance = instance_gather(scene, kind, handle, rays.time);
    Real t_max =
        kind == SHAPE_GENERIC ? gather_values(stream->distance, ray, active) : real_splat(0);
    Real distance = intersect_instance(scene, &instance, kind, handle, &rays, t_max, active, query);
    Mask hit = active & real_less(distance, real_splat(REAL_FAR));

    int32_t hit_rays[LANES], bodies[LANES];
    float distances[LANES];
    real_store_unaligned(hit_rays, real_compress(hit, (Real)ray));
    real_store_unaligned(bodies, real_compress(hit, (Real)instance.body));
    real_store_unaligned(distances, real_compress(hit, distance));
    for (unsigned k = 0; k < mask_count(hit); k++) {
        float found = distances[k], *closest = &stream->distance[hit_rays[k]];
        float *limit = &stream->rays[hit_rays[k]].limit;
        int32_t *body = &stream->body[hit_rays[k]];
        int32_t closer = -((found < *closest) | ((found == *closest) & (bodies[k] < *body)));
        *body ^= (*body ^ bodies[k]) & closer;
        *closest = found < *closest ? found : *closest;
        float new_limit =
            query == ANY_HIT ? found * (float)(1 + 2 * closer) : found; // negative ends the ray
        *limit = new_limit < *limit ? new_limit : *limit;
    }
}

KERNEL_INLINE void visit_nodes(const WideBvh *bvh, RayStream *stream) {
    unsigned free_slots = STREAM_NODE_CAPACITY - stream->node_count, count = 1;
    if (free_slots >= STREAM_NODE_RESERVE + WIDE_CHILDREN * STREAM_NODE_BATCH)
        count = stream->node_count < STREAM_NODE_BATCH ? stream->node_count : STREAM_NODE_BATCH;
    unsigned node_count = stream->node_count - count, leaf_count = stream->leaf_count;
    int32_t node_rays[STREAM_NODE_BATCH], nodes[STREAM_NODE_BATCH];
    memcpy(node_rays, stream->node_ray + node_count, sizeof node_rays);
    memcpy(nodes, stream->node_index + node_count, sizeof nodes);
    for (unsigned k = 0; k < count; k++) {
        const StreamRay *ray = &stream->rays[node_rays[k]];
        const WideBvhNode *node = &bvh->nodes.items[nodes[k]];
        Real3 origin_high = broadcast_vector(ray->origin_high);
        SlabRay slab_ray = {origin_high, real3_sub(origin_high, real3_splat(ray->error)),
                            broadcast_vector(ray->inverse_direction)};
        Real node_ray = (Real)ints_splat(node_rays[k]);
        UNROLLED for (int first = 0; first < WIDE_CHILDREN; first += LANES) {
            Mask intersects = slab_test(&slab_ray, children_corner(node->min, first),
                                        children_corner(node->max, first), real_splat(ray->limit))
                                  .intersects;
            Real children = real_load_unaligned(node->children + first);
            Mask leaves = intersects & ints_less((Ints)children, ints_splat(0));
            Mask inner = mask_and_not(intersects, leaves);
            real_store_unaligned(stream->node_ray + node_count, node_ray);
            real_store_unaligned(stream->node_index + node_count, real_compress(inner, children));
            node_count += mask_count(inner);
            real_store_unaligned(stream->leaf_ray + leaf_count, node_ray);
            real_store_unaligned(stream->leaf_item + leaf_count, real_compress(leaves, children));
            leaf_count += mask_count(leaves);
        }
    }
    stream->node_count = node_count;
    stream->leaf_count = leaf_count;
}

KERNEL_INLINE void drain_stream(const FrameScene *scene, const WideBvh *bvh, ShapeKind kind,
                                RayQuery query, RayStream *stream) {
    while (stream->node_count) {
        visit_nodes(bvh, stream);
        while (stream->leaf_count >= (stream->node_count ? LANES : 1))
            test_queued_leaves(scene, kind, query, stream);
    }
}

// Queues at the root those of a packet's rays that hit its AABB, to search `range` metres into it.
// Returns the rays whose search that cuts short.
KERNEL_INLINE Mask enqueue_packet(const Aabb *box, const RayHit *ray_hit, int packet, Mask wanted,
                                  float range, Real *limit, RayStream *stream) {
    const Rays *rays = &ray_hit->rays;
    SlabRay slab_ray = slab_ray_from(rays);
    Span span = intersect_aabb(&slab_ray, box, ray_hit->hits.distance);
    Mask enqueued = wanted & span.intersects;
    if (!mask_any(enqueued))
        return enqueued;
    *limit = real_min(span.enter + range, ray_hit->hits.distance);
    Real3 origin = rays->origin, direction = rays->direction, inverse = slab_ray.inverse_direction;
    Real first_half[8] = {origin.x,    origin.y,    origin.z,  direction.x,
                          direction.y, direction.z, rays->time};
    Real second_half[8] = {slab_ray.origin_high.x,
                           slab_ray.origin_high.y,
                           slab_ray.origin_high.z,
                           inverse.x,
                           inverse.y,
                           inverse.z,
                           2 * origin_error(rays),
                           *limit};
    static const uint32_t EVERY_OTHER[] = {0,  2,  4,  6,  8,  10, 12, 14,
                                           16, 18, 20, 22, 24, 26, 28, 30};
    StreamRay *stream_rays = &stream->rays[packet * LANES];
    real_scatter(stream_rays->origin, EVERY_OTHER, first_half);
    real_scatter(stream_rays->origin_high, EVERY_OTHER, second_half);
    real_store_unaligned(stream->node_ray + stream->node_count,
                         real_compress(enqueued, (Real)(ints_iota() + packet * LANES)));
    real_store_unaligned(stream->node_index + stream->node_count, real_splat(0));
    stream->node_count += mask_count(enqueued);
    return enqueued & real_less(*limit, span.leave);
}

KERNEL_INLINE void stream_traverse(const FrameScene *scene, const Accel *accel, ShapeKind kind,
                                   RayQuery query, RayHit *ray_hits, int packets,
                                   RayStream *stream) {
    const ShapeBvh *bvh = &accel->bvhs[accel_bvh_index((int32_t)kind)];
    if (bvh->binary.items.count <= MAX_PACKET_ITEMS) {
        for (RayHit *ray_hit = ray_hits; bvh->binary.items.count && ray_hit < ray_hits + packets;
             ray_hit++) {
            SlabRay slab_ray = slab_ray_from(&ray_hit->rays);
            traverse_bvh(scene, accel, kind, &ray_hit->rays, &slab_ray, query, &ray_hit->hits);
        }
        return;
    }
    Mask unfinished[STREAM_PACKETS];
    Real limits[STREAM_PACKETS];
    for (int packet = 0; packet < packets; packet++) {
        unfinished[packet] = ray_hits[packet].hits.active;
        limits[packet] = real_splat(0);
        real_store_unaligned(stream->distance + packet * LANES, ray_hits[packet].hits.distance);
        real_store_unaligned(stream->body + packet * LANES, (Real)ray_hits[packet].hits.body);
    }
    float range = bvh->wide.first_range;
    for (int range_steps = 1, again = true; again; range_steps++) {
        stream->node_count = stream->leaf_count = 0;
        for (int packet = 0; packet < packets; packet++)
            if (mask_any(unfinished[packet]))
                unfinished[packet] =
                    enqueue_packet(&bvh->binary.nodes.items[0].box, &ray_hits[packet], packet,
                                   unfinished[packet], range, &limits[packet], stream);
        drain_stream(scene, &bvh->wide, kind, query, stream);
        again = false;
        for (int packet = 0; packet < packets; packet++) {
            HitLanes *hits = &ray_hits[packet].hits;
            Real distance = real_load_unaligned(stream->distance + packet * LANES);
            if (query == ANY_HIT) {
                hits->active = mask_and_not(hits->active, real_less(distance, hits->distance));
            } else {
                hits->distance = distance;
                hits->body = (Ints)real_load_unaligned(stream->body + packet * LANES);
            }
            unfinished[packet] &= hits->active & real_less(limits[packet], distance);
            again |= mask_any(unfinished[packet]);
        }
        range = range_steps < MAX_RANGE_STEPS && range < REAL_FAR ? 5 * range : REAL_FAR;
    }
}

KERNEL_FUNCTION void stream_traverse_generic(const FrameScene *scene, const Accel *accel,
                                             RayQuery query, RayHit *ray_hits, int packets,
                                             RayStream *stream) {
    stream_traverse(scene, accel, SHAPE_GENERIC, query, ray_hits, packets, stream);
}

KERNEL_FUNCTION void stream_trace_closest(const FrameScene *scene, const Accel *accel,
                                          RayHit *ray_hits, int packets, RayStream *stream) {
    for (RayHit *ray_hit = ray_hits; ray_hit < ray_hits + packets; ray_hit++)
        test_planes(scene, accel, &ray_hit->rays, CLOSEST_HIT, &ray_hit->hits);
    stream_traverse(scene, accel, SHAPE_BOX, CLOSEST_HIT, ray_hits, packets, stream);
    stream_traverse(scene, accel, SHAPE_SPHERE, CLOSEST_HIT, ray_hits, packets, stream);
    stream_traverse_generic(scene, accel, CLOSEST_HIT, ray_hits, packets, stream);
}

// Leaves active the rays that hit nothing opaque. Planes are not tested.
KERNEL_FUNCTION void stream_trace_unoccluded(const FrameScene *scene, RayHit *ray_hits, int packets,
                                             RayStream *stream) {
    stream_traverse(scene, &scene->opaque, SHAPE_BOX, ANY_HIT, ray_hits, packets, stream);
    stream_traverse(scene, &scene->opaque, SHAPE_SPHERE, ANY_HIT, ray_hits, packets, stream);
    stream_traverse_generic(scene, &scene->opaque, ANY_HIT, ray_hits, packets, stream);
}
