// What rays hit in one mesh. Rays that keep together walk its binary tree as a packet. Others each
// meet the children of its wide nodes, as in trace_scattered.h. Both ways give the same bits.
#pragma once

#include "render/accel/kernels/ray_aabb.h"

enum { NO_FACET = INT32_MAX };

// Rays in a carving's axes and scale. Distances along them are still in metres.
typedef struct {
    Rays rays;
    Real scale;    // of the body, over that of the carving
    Real from;     // only what is further than this counts
    Real distance; // until there is a hit, how far to look
    Ints facet;
    Mask searching;
} Foray;

typedef struct {
    Real3 corners[3];
    Real3 normal; // of any length
} Facets;

KERNEL_INLINE Probe probe_in(const Carving *carving, const Foray *foray) {
    Probe probe = probe_for(&foray->rays);
    Real3 rounding = real3_of(4 * STAGE_ROUNDING * carving->size);
    return (Probe){real3_add(probe.above, rounding), real3_sub(probe.below, rounding),
                   real3_scale(probe.inverse_direction, foray->scale)};
}

// The whole of each line's span, though only what is between `from` and `reach` counts as met.
KERNEL_INLINE Span span_through(const Probe *probe, Real3 low, Real3 high, Real from, Real reach) {
    Span span = span_between(real3_sub(low, probe->above), real3_sub(high, probe->below),
                             probe->inverse_direction);
    span.met = real_at_most(real_max(span.enter, from), real_min(span.leave, reach));
    return span;
}

KERNEL_INLINE Span foray_span(const Foray *foray, const Probe *probe, const Aabb *box) {
    Span span = span_through(probe, lone_vector(box->min), lone_vector(box->max), foray->from,
                             foray->distance);
    span.met &= foray->searching;
    return span;
}

KERNEL_INLINE Facets facets_at(const Carving *carving, const Record *record, Real time) {
    Real passed = time * carving->stretches_a_slice;
    Ints stretch = ints_from_real(passed), first = stretch * (int32_t)carving->rest->points.count;
    Facets facets = {.normal = record_vector(record, 3)};
    UNROLLED for (int k = 0; k < 3; k++) {
        Record point = record_for_each(carving->points.items, first + (Ints)record->field[k]);
        facets.corners[k] = record_vector(&point, 0);
        if (carving->stretches)
            facets.corners[k] = real3_add_scaled(facets.corners[k], record_vector(&point, 3),
                                                 passed - real_from_ints(stretch));
    }
    if (carving->stretches)
        facets.normal = real3_cross(real3_sub(facets.corners[1], facets.corners[0]),
                                    real3_sub(facets.corners[2], facets.corners[0]));
    return facets;
}

KERNEL_INLINE Facets facet_for_all(const Carving *carving, uint32_t index, Real time) {
    if (carving->stretches) {
        Record record = record_for_all(carving->facets.items, index);
        return facets_at(carving, &record, time);
    }
    const CarvedFacet *facet = &carving->facets.items[index];
    const CarvedPoint *points = carving->points.items;
    return (Facets){{real3_all(points[facet->at[0]].place), real3_all(points[facet->at[1]].place),
                     real3_all(points[facet->at[2]].place)},
                    real3_all(facet->normal)};
}

// The corners are seen from along the ray, `across` being axes about it. Neighbours then get
// exactly opposite values for the edge that they share, and nothing slips between them (Woop et
// al., "Watertight ray/triangle intersection", 2013). The distance is kept within the span of the
// facet's box, so that no order of search can hide it. It is 0 for a miss.
KERNEL_INLINE Real distance_to_facets(const Facets *facets, Real3 origin, const Axes *across,
                                      Real scale, Span box) {
    Real x[3], y[3];
    UNROLLED for (int k = 0; k < 3; k++) {
        Real3 offset = real3_sub(facets->corners[k], origin);
        x[k] = real3_dot(offset, across->x);
        y[k] = real3_dot(offset, across->y);
    }
    Real3 areas = {x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0], x[0] * y[1] - y[0] * x[1]};
    Mask within = box.met & (real_less(real3_least(areas), real_all(0)) ^
                             real_positive(real3_greatest(areas)));
    if (!mask_any(within))
        return real_all(0);
    Real distance = scale * real3_dot(real3_sub(facets->corners[0], origin), facets->normal) /
                    real3_dot(across->z, facets->normal);
    return real_where(within & real_positive(distance),
                      real_min(real_max(distance, box.enter), box.leave));
}

KERNEL_INLINE void try_facet(const Carving *carving, const BvhItem *item, const Probe *probe,
                             const Axes *across, Query query, Foray *foray) {
    Span box = foray_span(foray, probe, &item->box);
    if (!mask_any(box.met))
        return;
    Facets facets = facet_for_all(carving, item->id, foray->rays.time);
    Real distance = distance_to_facets(&facets, foray->rays.origin, across, foray->scale, box);
    Ints facet = ints_all((int32_t)item->id);
    Mask sooner = real_less(foray->from, distance) & real_less(distance, foray->distance);
    Mask nearer =
        sooner | (box.met & real_less(foray->from, distance) &
                  real_at_most(distance, foray->distance) & ints_less(facet, foray->facet));
    foray->distance = real_select(nearer, distance, foray->distance);
    foray->facet = ints_select(nearer, facet, foray->facet);
    if (query == FIND_ANY)
        foray->searching = mask_without(foray->searching, sooner);
}

KERNEL_INLINE void foray_together(const Carving *carving, const Probe *probe, Query query,
                                  Foray *foray) {
    const Bvh *tree = carving->tree;
    Axes across = axes_about(foray->rays.direction);
    unsigned backward = backward_axes(foray->rays.direction, foray->searching);
    const BvhNode *pending[BVH_MAX_DEPTH + 1];
    pending[0] = tree->nodes.items;
    for (int top = 1; top > 0 && mask_any(foray->searching);) {
        const BvhNode *node = pending[--top];
        for (; !node->count && mask_any(foray_span(foray, probe, &node->box).met);) {
            unsigned nearer = backward >> node->axis & 1;
            pending[top++] = &tree->nodes.items[node->first + (nearer ^ 1)];
            node = &tree->nodes.items[node->first + nearer];
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            try_facet(carving, &tree->items.items[i], probe, &across, query, foray);
    }
}

enum {
    CALLS_A_BATCH = 16,
    // One at a time, calls go depth first and so never need more than the spare room.
    CALLS_SPARE = WIDE_CHILDREN * (BVH_MAX_DEPTH + 2),
    MAX_CALLS = 1024 + CALLS_SPARE,
    MAX_TRIALS = WIDE_CHILDREN * (CALLS_A_BATCH + 2),
};

// The nodes that single rays are yet to enter, and the facets that they are yet to try.
typedef struct {
    _Alignas(CACHE_LINE) float rays[LANES][8]; // origin, direction, time and scale
    int32_t caller[MAX_CALLS], called[MAX_CALLS];
    int32_t trier[MAX_TRIALS], tried[MAX_TRIALS];
    float enter[MAX_TRIALS], leave[MAX_TRIALS];
    float limit[LANES]; // negative once a ray need look no further
    unsigned calls, trials;
} Errands;

KERNEL_INLINE Real3 lane_vector(const Real3 *a, int lane) {
    return (Real3){real_all(a->x[lane]), real_all(a->y[lane]), real_all(a->z[lane])};
}

KERNEL_INLINE void call_on_nodes(const WideTree *tree, const Probe *probes, const Foray *foray,
                                 Errands *errands) {
    unsigned count = 1;
    if (MAX_CALLS - errands->calls >= CALLS_SPARE + WIDE_CHILDREN * CALLS_A_BATCH)
        count = errands->calls < CALLS_A_BATCH ? errands->calls : CALLS_A_BATCH;
    unsigned calls = errands->calls - count, trials = errands->trials;
    int32_t lanes[CALLS_A_BATCH], nodes[CALLS_A_BATCH];
    memcpy(lanes, errands->caller + calls, sizeof lanes);
    memcpy(nodes, errands->called + calls, sizeof nodes);
    for (unsigned k = 0; k < count; k++)
        prefetch_range(&tree->nodes.items[nodes[k]], &tree->nodes.items[nodes[k]] + 1);
    for (unsigned k = 0; k < count; k++) {
        int32_t lane = lanes[k];
        const WideNode *node = &tree->nodes.items[nodes[k]];
        Probe probe = {lane_vector(&probes->above, lane), lane_vector(&probes->below, lane),
                       lane_vector(&probes->inverse_direction, lane)};
        UNROLLED for (int first = 0; first < WIDE_CHILDREN; first += LANES) {
            Span span = span_through(&probe, children_corner(node->min, first),
                                     children_corner(node->max, first), real_all(foray->from[lane]),
                                     real_all(errands->limit[lane]));
            Ints children = (Ints)real_read(node->children + first);
            Mask branches = span.met & ints_less(ints_all(0), children);
            Mask facets = span.met & ints_less(children, ints_all(0));
            real_write(errands->caller + calls, (Real)ints_all(lane));
            real_write(errands->called + calls, real_pack(branches, (Real)children));
            calls += mask_count(branches);
            real_write(errands->trier + trials, (Real)ints_all(lane));
            real_write(errands->tried + trials, real_pack(facets, (Real)~children));
            real_write(errands->enter + trials, real_pack(facets, span.enter));
            real_write(errands->leave + trials, real_pack(facets, span.leave));
            trials += mask_count(facets);
        }
    }
    errands->calls = calls;
    errands->trials = trials;
}

// As many as there are lanes, from the end of the list.
KERNEL_INLINE void hold_trials(const Carving *carving, Query query, Errands *errands,
                               Foray *foray) {
    unsigned count = errands->trials < LANES ? errands->trials : LANES;
    unsigned first = errands->trials -= count;
    Span box = {mask_below((int)count), real_read(errands->enter + first),
                real_read(errands->leave + first)};
    Record ray = record_for_each(errands->rays,
                                 (Ints)real_where(box.met, real_read(errands->trier + first)));
    Record record = record_for_each(carving->facets.items,
                                    (Ints)real_where(box.met, real_read(errands->tried + first)));
    Facets facets = facets_at(carving, &record, ray.field[6]);
    Axes across = axes_about(record_vector(&ray, 3));
    Real distances =
        distance_to_facets(&facets, record_vector(&ray, 0), &across, ray.field[7], box);
    for (unsigned left = mask_bits(real_positive(distances)); left; left &= left - 1) {
        int k = __builtin_ctz(left);
        int32_t lane = errands->trier[first + (unsigned)k],
                facet = errands->tried[first + (unsigned)k];
        float distance = distances[k], limit = errands->limit[lane];
        if (distance <= foray->from[lane] || distance > limit ||
            (distance == limit && facet > foray->facet[lane]))
            continue;
        foray->distance[lane] = distance;
        foray->facet[lane] = facet;
        errands->limit[lane] = query == FIND_ANY && distance < limit ? -1 : distance;
    }
}

KERNEL_FUNCTION void foray_apart(const Carving *carving, const Probe *probe, Query query,
                                 Foray *foray) {
    Errands errands;
    Real3 origin = foray->rays.origin, direction = foray->rays.direction;
    Real fields[8] = {origin.x,    origin.y,    origin.z,         direction.x,
                      direction.y, direction.z, foray->rays.time, foray->scale};
    uint32_t lanes[LANES];
    real_write(lanes, (Real)ints_counting());
    real_scatter(errands.rays[0], lanes, fields);
    real_write(errands.limit, foray->distance);
    real_write(errands.caller, real_pack(foray->searching, (Real)ints_counting()));
    real_write(errands.called, real_all(0));
    errands.calls = mask_count(foray->searching);
    errands.trials = 0;
    while (errands.calls) {
        call_on_nodes(&carving->wide, probe, foray, &errands);
        while (errands.trials >= (errands.calls ? LANES : 1))
            hold_trials(carving, query, &errands, foray);
    }
}

KERNEL_INLINE bool are_scattered(const Foray *foray) {
    Real3 leader = lane_vector(&foray->rays.direction, mask_first(foray->searching));
    return mask_any(foray->searching &
                    real_less(real3_dot(leader, foray->rays.direction), real_all(0.98f))) ||
           mask_count(foray->searching) <= LANES / 8;
}

// With FIND_ANY, a ray may stop at any hit that is short of its reach.
KERNEL_FUNCTION void make_foray(const Carving *carving, Query query, Foray *result) {
    Foray foray = *result;
    Probe probe = probe_in(carving, &foray);
    foray.searching = foray_span(&foray, &probe, &carving->tree->nodes.items->box).met;
    if (!mask_any(foray.searching))
        return;
    if (carving->wide.members.count && are_scattered(&foray)) {
        Probe copy = probe;
        Mask searching = result->searching;
        result->searching = foray.searching;
        foray_apart(carving, &copy, query, result);
        result->searching = searching;
        return;
    }
    foray_together(carving, &probe, query, &foray);
    result->distance = foray.distance;
    result->facet = foray.facet;
}
