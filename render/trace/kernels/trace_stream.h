// Ray stream traversal of a 16-wide BVH, for incoherent rays that gain nothing from packets.
// SIMD runs across children instead of rays: one ray tests all children of a node at once. Each
// (ray, child) that passes is queued, and the queues are drained in batches with no branch that
// depends on a ray, so the CPU overlaps many rays' work and never mispredicts. The price is that a
// ray cannot go front to back and stop early, so in a large BVH it searches a short range first,
// and a longer one if it finds nothing.
#pragma once

#include "render/trace/kernels/trace_sphere_grid.h"

enum {
    MAX_PACKET_ITEMS = 12, // up to this many, packet traversal is as fast
    MAX_RANGE_STEPS = 5,
};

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
    stream_store_rays(stream, packet, rays, &slab_ray, *limit);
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
            traverse_bvh(scene, accel, kind, &ray_hit->rays, &slab_ray, query, false,
                         &ray_hit->hits);
        }
        return;
    }
    const Bvh *binary = &bvh->binary;
    if (kind == SHAPE_SPHERE && bvh->grid.is_built) {
        stream_traverse_grid(scene, accel, query, ray_hits, packets, stream);
        binary = &bvh->off_grid;
        if (!binary->items.count)
            return;
    }
    Mask unfinished[STREAM_PACKETS];
    Real limits[STREAM_PACKETS];
    for (int packet = 0; packet < packets; packet++) {
        unfinished[packet] = ray_hits[packet].hits.active;
        limits[packet] = real_splat(0);
        stream_store_hits(stream, packet, &ray_hits[packet].hits);
    }
    float range = bvh->wide.first_range;
    for (int range_steps = 1, again = true; again; range_steps++) {
        stream->node_count = stream->leaf_count = 0;
        for (int packet = 0; packet < packets; packet++)
            if (mask_any(unfinished[packet]))
                unfinished[packet] =
                    enqueue_packet(&binary->nodes.items[0].box, &ray_hits[packet], packet,
                                   unfinished[packet], range, &limits[packet], stream);
        drain_stream(scene, &bvh->wide, kind, query, stream);
        again = false;
        for (int packet = 0; packet < packets; packet++) {
            HitLanes *hits = &ray_hits[packet].hits;
            Real distance = stream_load_hits(stream, packet, query, hits);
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

KERNEL_FUNCTION Mask trace_unoccluded_in_grid(const FrameScene *scene, const Rays *rays,
                                              Mask active, Real t_max, bool ignores_planes) {
    RayHit ray_hit = {*rays, hits_begin(t_max, active)};
    RayStream stream;
    if (!ignores_planes)
        test_planes(scene, &scene->opaque, rays, ANY_HIT, &ray_hit.hits);
    stream_trace_unoccluded(scene, &ray_hit, 1, &stream);
    return ray_hit.hits.active;
}

// Like trace_unoccluded. Shadow rays that start all over a crowd of spheres share few of its BVH's
// nodes, even if they come from neighbouring pixels, so they walk its grid.
KERNEL_INLINE Mask trace_packet_unoccluded(const FrameScene *scene, const Rays *rays, Mask active,
                                           Real t_max, bool ignores_planes) {
    const SphereGrid *grid = &scene->opaque.bvhs[ACCEL_SPHERES].grid;
    if (grid->is_built && mask_any(active)) {
        int lane = mask_first(active);
        Real3 offset = real3_sub(rays->origin, (Real3){real_splat(rays->origin.x[lane]),
                                                       real_splat(rays->origin.y[lane]),
                                                       real_splat(rays->origin.z[lane])});
        Mask apart =
            active & real_less_equal(real_splat(0.5f),
                                     real3_max_component(real3_abs(offset)) * grid->inverse_cell);
        if (2 * mask_count(apart) >= mask_count(active))
            return trace_unoccluded_in_grid(scene, rays, active, t_max, ignores_planes);
    }
    return trace_unoccluded(scene, rays, active, t_max, ignores_planes);
}
