// A stream of incoherent rays, with its queues of pending node visits and instance tests.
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
    Real distance;
    if (kind == SHAPE_SPHERE && __builtin_expect(scene->bonds.count > 0, 0)) {
        Rays copy = rays; // so that the other shapes' can stay in registers
        SphereLanes spheres = {instance.centre, instance.half.x};
        distance = intersect_bonded_spheres(scene, handle, &spheres, &copy, active);
    } else {
        distance = intersect_instance(scene, &instance, kind, handle, &rays, t_max, active, query);
    }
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

// Makes a packet's rays known to test_queued_leaves. `slab_ray` is for node visits.
KERNEL_INLINE void stream_store_rays(RayStream *stream, int packet, const Rays *rays,
                                     const SlabRay *slab_ray, Real limit) {
    Real3 origin = rays->origin, direction = rays->direction, inverse = slab_ray->inverse_direction;
    Real first_half[8] = {origin.x,    origin.y,    origin.z,  direction.x,
                          direction.y, direction.z, rays->time};
    Real second_half[8] = {slab_ray->origin_high.x,
                           slab_ray->origin_high.y,
                           slab_ray->origin_high.z,
                           inverse.x,
                           inverse.y,
                           inverse.z,
                           2 * origin_error(rays),
                           limit};
    static const uint32_t EVERY_OTHER[] = {0,  2,  4,  6,  8,  10, 12, 14,
                                           16, 18, 20, 22, 24, 26, 28, 30};
    StreamRay *stream_rays = &stream->rays[packet * LANES];
    real_scatter(stream_rays->origin, EVERY_OTHER, first_half);
    real_scatter(stream_rays->origin_high, EVERY_OTHER, second_half);
}

KERNEL_INLINE void stream_store_hits(RayStream *stream, int packet, const HitLanes *hits) {
    real_store_unaligned(stream->distance + packet * LANES, hits->distance);
    real_store_unaligned(stream->body + packet * LANES, (Real)hits->body);
}

// The reverse, once the queues are drained. Returns the distances to what the rays found.
KERNEL_INLINE Real stream_load_hits(const RayStream *stream, int packet, RayQuery query,
                                    HitLanes *hits) {
    Real distance = real_load_unaligned(stream->distance + packet * LANES);
    if (query == ANY_HIT) {
        hits->active = mask_and_not(hits->active, real_less(distance, hits->distance));
    } else {
        hits->distance = distance;
        hits->body = (Ints)real_load_unaligned(stream->body + packet * LANES);
    }
    return distance;
}

// For each set bit, of the lowest 24, appends the lane's ray and `base` plus the bit's index.
KERNEL_INLINE void stream_queue_bits(int32_t *rays, int32_t *items, unsigned *queued, Ints ray,
                                     Ints base, Ints bits) {
    unsigned count = *queued;
    for (Mask any; mask_any(any = ints_less(ints_splat(0), bits)); bits &= bits - 1) {
        Ints lowest = ((Ints)real_from_ints(bits & -bits) >> 23) - 127;
        real_store_unaligned(rays + count, real_compress(any, (Real)ray));
        real_store_unaligned(items + count, real_compress(any, (Real)(base + lowest)));
        count += mask_count(any);
    }
    *queued = count;
}
