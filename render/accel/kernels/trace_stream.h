// What a wave of rays hits, when they share no direction and packets would gain nothing.
//
// The lanes are used the other way round: one ray meets all the children of a wide node at once.
// Each (ray, child) that passes goes on a list, and the lists are worked off in batches, with no
// branch that depends on a ray. So the processor overlaps many rays' work and never guesses wrong.
// The price is that a ray cannot visit near children first and stop early, so in a large tree it
// looks only a short way at first, and further if it finds nothing.
#pragma once

#include "render/accel/kernels/trace_bvh.h"

enum {
    WAVE_RAYS = 512,
    WAVE_PACKETS = WAVE_RAYS / LANES,
    VISITS_A_BATCH = 64,
    // One at a time, visits go depth first and so never need more than the spare room.
    VISITS_SPARE = WIDE_CHILDREN * (BVH_MAX_DEPTH + 2),
    MAX_VISITS = 4096 + VISITS_SPARE,
    MAX_MEETINGS = WIDE_CHILDREN * (VISITS_A_BATCH + 2),
    FEW_BODIES = 8, // which packets try as quickly
    MAX_STRIDES = 5,
};

typedef struct {
    Rays rays;
    Hits hits;
} Flight;

// Two Records.
typedef struct {
    float origin[3], direction[3], time, unused;
    float above[3], inverse_direction[3], rounding, limit;
} LoneRay;

typedef struct {
    _Alignas(CACHE_LINE) LoneRay rays[WAVE_RAYS];
    float distance[WAVE_RAYS];
    int32_t body[WAVE_RAYS];
    int32_t visitor[MAX_VISITS], visited[MAX_VISITS]; // rays, and the nodes they are to enter
    int32_t meeter[MAX_MEETINGS], met[MAX_MEETINGS];  // rays, and the children they are to try
    unsigned visits, meetings;
} Traffic;

// Tries bodies for as many as there are lanes, from the end of the list.
KERNEL_INLINE void meet_bodies(const FrameScene *stage, ShapeKind kind, Query query,
                               Traffic *traffic) {
    unsigned count = traffic->meetings < LANES ? traffic->meetings : LANES;
    traffic->meetings -= count;
    Mask active = mask_below((int)count);
    Ints ray = (Ints)real_read(traffic->meeter + traffic->meetings);
    Ints handle = ~(Ints)real_read(traffic->met + traffic->meetings);
    ray = ints_select(active, ray, ints_all(ray[0]));
    Record record = record_for_each(traffic->rays, 2 * ray);
    Rays rays = {record_vector(&record, 0), record_vector(&record, 3), record.field[6]};
    handle = ints_select(active, handle, ints_all(handle[0]));
    Placed placed = placed_for_each(stage, kind, handle, rays.time);
    Real reach = kind == SHAPE_SUNDRY ? values_at(traffic->distance, ray, active) : real_all(0);
    Real distance = distance_to_any(stage, &placed, kind, handle, &rays, reach, active, query);
    Mask hit = active & real_less(distance, real_all(REAL_FAR));

    int32_t hitters[LANES], bodies[LANES];
    float distances[LANES];
    real_write(hitters, real_pack(hit, (Real)ray));
    real_write(bodies, real_pack(hit, (Real)placed.body));
    real_write(distances, real_pack(hit, distance));
    for (unsigned k = 0; k < mask_count(hit); k++) {
        float found = distances[k], *nearest = &traffic->distance[hitters[k]];
        float *limit = &traffic->rays[hitters[k]].limit;
        int32_t *body = &traffic->body[hitters[k]];
        int32_t nearer = -((found < *nearest) | ((found == *nearest) & (bodies[k] < *body)));
        *body ^= (*body ^ bodies[k]) & nearer;
        *nearest = found < *nearest ? found : *nearest;
        float enough =
            query == FIND_ANY ? found * (float)(1 + 2 * nearer) : found; // negative stops it
        *limit = enough < *limit ? enough : *limit;
    }
}

KERNEL_INLINE void visit_nodes(const WideTree *tree, Traffic *traffic) {
    unsigned room = MAX_VISITS - traffic->visits, count = 1;
    if (room >= VISITS_SPARE + WIDE_CHILDREN * VISITS_A_BATCH)
        count = traffic->visits < VISITS_A_BATCH ? traffic->visits : VISITS_A_BATCH;
    unsigned visits = traffic->visits - count, meetings = traffic->meetings;
    int32_t visitors[VISITS_A_BATCH], nodes[VISITS_A_BATCH];
    memcpy(visitors, traffic->visitor + visits, sizeof visitors);
    memcpy(nodes, traffic->visited + visits, sizeof nodes);
    for (unsigned k = 0; k < count; k++) {
        const LoneRay *ray = &traffic->rays[visitors[k]];
        const WideNode *node = &tree->nodes.items[nodes[k]];
        Real3 above = lone_vector(ray->above);
        Probe probe = {above, real3_sub(above, real3_of(ray->rounding)),
                       lone_vector(ray->inverse_direction)};
        Real visitor = (Real)ints_all(visitors[k]);
        UNROLLED for (int first = 0; first < WIDE_CHILDREN; first += LANES) {
            Mask met = probe_span(&probe, children_corner(node->min, first),
                                  children_corner(node->max, first), real_all(ray->limit))
                           .met;
            Real children = real_read(node->children + first);
            Mask bodies = met & ints_less((Ints)children, ints_all(0));
            Mask branches = mask_without(met, bodies);
            real_write(traffic->visitor + visits, visitor);
            real_write(traffic->visited + visits, real_pack(branches, children));
            visits += mask_count(branches);
            real_write(traffic->meeter + meetings, visitor);
            real_write(traffic->met + meetings, real_pack(bodies, children));
            meetings += mask_count(bodies);
        }
    }
    traffic->visits = visits;
    traffic->meetings = meetings;
}

KERNEL_INLINE void clear_traffic(const FrameScene *stage, const WideTree *tree, ShapeKind kind,
                                 Query query, Traffic *traffic) {
    while (traffic->visits) {
        visit_nodes(tree, traffic);
        while (traffic->meetings >= (traffic->visits ? LANES : 1))
            meet_bodies(stage, kind, query, traffic);
    }
}

// Sends those of a packet's rays that meet the tree's box to its root, to look `stride` far into
// it. Returns the ones whose search that cuts short.
KERNEL_INLINE Mask send_to_root(const Aabb *box, const Flight *flight, int packet, Mask wanted,
                                float stride, Real *limit, Traffic *traffic) {
    const Rays *rays = &flight->rays;
    Probe probe = probe_for(rays);
    Span span = probe_box(&probe, box, flight->hits.distance);
    Mask sent = wanted & span.met;
    if (!mask_any(sent))
        return sent;
    *limit = real_min(span.enter + stride, flight->hits.distance);
    Real3 origin = rays->origin, direction = rays->direction, inverse = probe.inverse_direction;
    Real front[8] = {origin.x,    origin.y,    origin.z,  direction.x,
                     direction.y, direction.z, rays->time};
    Real back[8] = {probe.above.x,
                    probe.above.y,
                    probe.above.z,
                    inverse.x,
                    inverse.y,
                    inverse.z,
                    2 * origin_rounding(rays),
                    *limit};
    static const uint32_t EVERY_OTHER[] = {0,  2,  4,  6,  8,  10, 12, 14,
                                           16, 18, 20, 22, 24, 26, 28, 30};
    LoneRay *lone = &traffic->rays[packet * LANES];
    real_scatter(lone->origin, EVERY_OTHER, front);
    real_scatter(lone->above, EVERY_OTHER, back);
    real_write(traffic->visitor + traffic->visits,
               real_pack(sent, (Real)(ints_counting() + packet * LANES)));
    real_write(traffic->visited + traffic->visits, real_all(0));
    traffic->visits += mask_count(sent);
    return sent & real_less(*limit, span.leave);
}

KERNEL_INLINE void scatter_through(const FrameScene *stage, const Troupe *troupe, ShapeKind kind,
                                   Query query, Flight *flights, int packets, Traffic *traffic) {
    const Tree *tree = &troupe->trees[tree_of((int32_t)kind)];
    if (tree->binary.items.count <= FEW_BODIES) {
        for (Flight *flight = flights; tree->binary.items.count && flight < flights + packets;
             flight++) {
            Probe probe = probe_for(&flight->rays);
            walk_tree(stage, troupe, kind, &flight->rays, &probe, query, &flight->hits);
        }
        return;
    }
    Mask unfinished[WAVE_PACKETS];
    Real limits[WAVE_PACKETS];
    for (int packet = 0; packet < packets; packet++) {
        unfinished[packet] = flights[packet].hits.searching;
        limits[packet] = real_all(0);
        real_write(traffic->distance + packet * LANES, flights[packet].hits.distance);
        real_write(traffic->body + packet * LANES, (Real)flights[packet].hits.body);
    }
    float stride = tree->wide.first_stride;
    for (int strides = 1, again = true; again; strides++) {
        traffic->visits = traffic->meetings = 0;
        for (int packet = 0; packet < packets; packet++)
            if (mask_any(unfinished[packet]))
                unfinished[packet] =
                    send_to_root(&tree->binary.nodes.items[0].box, &flights[packet], packet,
                                 unfinished[packet], stride, &limits[packet], traffic);
        clear_traffic(stage, &tree->wide, kind, query, traffic);
        again = false;
        for (int packet = 0; packet < packets; packet++) {
            Hits *hits = &flights[packet].hits;
            Real distance = real_read(traffic->distance + packet * LANES);
            if (query == FIND_ANY) {
                hits->searching =
                    mask_without(hits->searching, real_less(distance, hits->distance));
            } else {
                hits->distance = distance;
                hits->body = (Ints)real_read(traffic->body + packet * LANES);
            }
            unfinished[packet] &= hits->searching & real_less(limits[packet], distance);
            again |= mask_any(unfinished[packet]);
        }
        stride = strides < MAX_STRIDES && stride < REAL_FAR ? 5 * stride : REAL_FAR;
    }
}

KERNEL_FUNCTION void scatter_among_sundries(const FrameScene *stage, const Troupe *troupe,
                                            Query query, Flight *flights, int packets,
                                            Traffic *traffic) {
    scatter_through(stage, troupe, SHAPE_SUNDRY, query, flights, packets, traffic);
}

KERNEL_FUNCTION void scatter_nearest(const FrameScene *stage, const Troupe *troupe, Flight *flights,
                                     int packets, Traffic *traffic) {
    for (Flight *flight = flights; flight < flights + packets; flight++)
        try_planes(stage, troupe, &flight->rays, FIND_NEAREST, &flight->hits);
    scatter_through(stage, troupe, SHAPE_BOX, FIND_NEAREST, flights, packets, traffic);
    scatter_through(stage, troupe, SHAPE_SPHERE, FIND_NEAREST, flights, packets, traffic);
    scatter_among_sundries(stage, troupe, FIND_NEAREST, flights, packets, traffic);
}

// Leaves searching the rays that meet nothing solid but planes.
KERNEL_FUNCTION void scatter_any(const FrameScene *stage, Flight *flights, int packets,
                                 Traffic *traffic) {
    scatter_through(stage, &stage->solid, SHAPE_BOX, FIND_ANY, flights, packets, traffic);
    scatter_through(stage, &stage->solid, SHAPE_SPHERE, FIND_ANY, flights, packets, traffic);
    scatter_among_sundries(stage, &stage->solid, FIND_ANY, flights, packets, traffic);
}
