// Whitted ray trees for Phong mode in scenes with glass, where a ray spawns two. The branches of a
// whole tile share one stack, from which they are traced in full packets, as a stream.
// A faint reflection is pruned, and its weight goes to the refracted ray, so no energy is lost.
#pragma once

#include "core/model/input_limits.h"
#include "render/integrators/kernels/phong_layers.h"
#include "render/trace/kernels/trace_stream.h"

// A ray with less throughput is dropped.
#define MIN_TREE_THROUGHPUT 2e-3f

// The least throughput of a reflection off glass starts at the above, and grows by these factors
// at each split. What is seen through a lens is too distorted to show faint reflections.
#define FLAT_PRUNING_GROWTH 1.5f
#define CURVED_PRUNING_GROWTH 2.5f
#define SPHERE_PRUNING_GROWTH 6.f
#define MAX_PRUNED_THROUGHPUT 0.2f

// Branches finish in an order that depends on the packet width, so they are summed in fixed point.
#define TREE_SUM_SCALE 0x1p26f
#define MAX_BRANCH_RADIANCE 0x1p16f

enum { TREE_SLOTS = 64 * 64, NO_SLOT = -1 };

// Every member is one SIMD register, so that branches can be compacted field by field.
typedef struct {
    Rays rays;
    Real3 throughput;
    Real path_length;
    Real min_reflection; // throughput
    Real exit_distance;  // from the glass body that it is in, if that is known...
    Ints exit_body;      // ...or else NO_BODY
    Ints slot, x, y, sample;
    Ints state; // twice its bounce, plus 1 if it is `only_flat`
} Branches;

enum {
    BRANCH_FIELDS = sizeof(Branches) / sizeof(Real),
    // Popped a packet at a time, the trees are traced depth first and never need more than this.
    BRANCH_RESERVE = LANES * (MAX_BOUNCES + 3),
    BRANCH_CAPACITY = 3 * STREAM_RAYS + BRANCH_RESERVE,
};

typedef struct {
    int64_t radiance[3]; // times TREE_SUM_SCALE
    bool has_pattern;    // see PhongPacket.light_bits
} TreeSum;

typedef struct {
    const FrameScene *scene;
    RayBoundsLanes *ray_bounds;
    int grid;
    bool has_sums; // else they are not yet cleared
    TreeSum sums[TREE_SLOTS];
    int count;
    float stack[BRANCH_FIELDS][BRANCH_CAPACITY + LANES];
    // Those being traced.
    Branches branches[STREAM_PACKETS];
    RayHit ray_hits[STREAM_PACKETS];
    RayStream stream;
} RayTrees;

KERNEL_INLINE RayTrees *ray_trees_begin(RayTrees *trees, const FrameScene *scene,
                                        RayBoundsLanes *ray_bounds) {
    trees->scene = scene;
    trees->ray_bounds = ray_bounds;
    trees->has_sums = false;
    trees->count = 0;
    return trees;
}

// A ray inside a ball or a box that touches no other glass needs no search of the glass BVH.
KERNEL_INLINE void find_exits(const FrameScene *scene, const SurfaceInteraction *si, Mask inside,
                              Branches *branches) {
    branches->exit_distance = real_splat(REAL_FAR);
    inside = mask_and_not(inside, si->shading.is_generic | si->has_neighbours) &
             real_positive(si->material.transmission) & mask_if(!scene->cut.is_enabled);
    Mask in_sphere = inside & si->shading.is_sphere, in_box = mask_and_not(inside, in_sphere);
    if (mask_any(in_sphere))
        branches->exit_distance = real_select(
            in_sphere, intersect_primitive(&si->instance, SHAPE_SPHERE, &branches->rays),
            branches->exit_distance);
    if (mask_any(in_box))
        branches->exit_distance =
            real_select(in_box, intersect_primitive(&si->instance, SHAPE_BOX, &branches->rays),
                        branches->exit_distance);
    branches->exit_body = ints_select(real_less(branches->exit_distance, real_splat(REAL_FAR)),
                                      si->instance.body, ints_splat(NO_BODY));
}

KERNEL_INLINE void push_branches(RayTrees *trees, const Branches *branches, Mask active) {
    int count = trees->count;
    _Pragma("GCC unroll 32") for (size_t field = 0; field < BRANCH_FIELDS; field++)
        real_store_unaligned(
            trees->stack[field] + count,
            real_compress(active, real_load_unaligned((const Real *)branches + field)));
    trees->count = count + (int)mask_count(active);
}

// Pushes the reflected and refracted rays. `next` has what they inherit.
KERNEL_INLINE void spawn_branches(RayTrees *trees, const PhongRays *node, const PhongHit *hit,
                                  Mask active, Branches *next) {
    const SurfaceInteraction *si = &hit->si;
    Real3 reflected = real3_mul(node->throughput, hit->reflected),
          transmitted = real3_mul(node->throughput, hit->transmitted);
    Real density = squared(si->incident_ior); // undoes radiance_scale
    Real reflection = real3_max_component(reflected) * density,
         transmission = real3_max_component(transmitted) * density, sum = reflection + transmission;
    active &= real_less(real_splat(MIN_TREE_THROUGHPUT), sum);
    Mask transmits = active & real_less(real_splat(0.5f * MIN_TREE_THROUGHPUT), transmission);
    Mask reflects = mask_and_not(active, transmits & real_less(reflection, next->min_reflection));
    Real growth = real_select(si->shading.is_sphere, real_splat(SPHERE_PRUNING_GROWTH),
                              real_select(si->shading.is_generic, real_splat(CURVED_PRUNING_GROWTH),
                                          real_splat(FLAT_PRUNING_GROWTH)));
    next->min_reflection = real_select(
        reflects & transmits, real_minf(next->min_reflection * growth, MAX_PRUNED_THROUGHPUT),
        next->min_reflection);
    if (mask_any(reflects)) {
        next->rays.origin = hit->mirror.origin;
        next->rays.direction = real3_normalize(hit->mirror.direction);
        next->throughput =
            real3_select(transmits, reflected, real3_scale(reflected, sum / reflection));
        find_exits(trees->scene, si, reflects & si->inside, next);
        push_branches(trees, next, reflects);
    }
    if (mask_any(transmits)) {
        next->rays.origin = offset_ray_origin(si, mask_all());
        next->rays.direction = transmitted_direction(si, node->rays.direction);
        next->throughput =
            real3_scale(transmitted, radiance_scale(si) *
                                         real_select(reflects, real_splat(1), sum / transmission));
        find_exits(trees->scene, si, mask_and_not(transmits, si->inside), next);
        push_branches(trees, next, transmits);
    }
}

// Returns what the branches add to their samples, and replaces them with their children.
KERNEL_FUNCTION Real3 shade_branches(RayTrees *trees, PhongPacket *packet, Branches *branches,
                                     const HitLanes *hits, bool is_primary) {
    PhongRays node = {branches->rays, branches->throughput, branches->path_length,
                      ints_have_bit(branches->state, 1), !is_primary};
    PhongHit hit;
    Real3 value = shade_layered_rays(packet, &node, hits, &hit);
    Mask spawns =
        hit.spawns & ints_less(ints_splat(NO_SLOT), branches->slot) &
        ints_less(branches->state, ints_splat(2 * trees->scene->render_scene->settings.depth));
    if (!mask_any(spawns))
        return value;
    branches->path_length = node.path_length;
    branches->state =
        (branches->state & ~1) + ints_select(node.only_flat, ints_splat(3), ints_splat(2));
    spawn_branches(trees, &node, &hit, spawns, branches);
    return value;
}

KERNEL_INLINE void add_to_sums(RayTrees *trees, const PhongPacket *packet, Real3 value) {
    Mask has_pattern = ints_have_bit(packet->light_bits, 1);
    unsigned remaining = mask_bits(real_positive(real3_sum(value)) | has_pattern);
    value =
        real3_scale(real3_min(value, real3_splat(MAX_BRANCH_RADIANCE)), real_splat(TREE_SUM_SCALE));
    for (; remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        TreeSum *sum = &trees->sums[packet->slot[lane]];
        sum->radiance[0] += (int64_t)value.x[lane];
        sum->radiance[1] += (int64_t)value.y[lane];
        sum->radiance[2] += (int64_t)value.z[lane];
        sum->has_pattern |= packet->light_bits[lane] & 1;
    }
}

// Moves the top of the stack into packets, and returns how many.
KERNEL_INLINE int pop_branches(RayTrees *trees) {
    int count =
        trees->count + STREAM_RAYS + BRANCH_RESERVE <= BRANCH_CAPACITY ? STREAM_RAYS : LANES;
    count = count < trees->count ? count : trees->count;
    trees->count -= count;
    int packets = (count + LANES - 1) / LANES;
    for (int k = 0; k < packets; k++) {
        Mask active = mask_below(count - k * LANES);
        Branches *branches = &trees->branches[k];
        _Pragma("GCC unroll 32") for (size_t field = 0; field < BRANCH_FIELDS; field++)
            real_store_unaligned((Real *)branches + field,
                                 real_where(active, real_load_unaligned(trees->stack[field] +
                                                                        trees->count + k * LANES)));
        branches->exit_body = ints_select(active, branches->exit_body, ints_splat(NO_BODY));
        branches->slot = ints_select(active, branches->slot, ints_splat(NO_SLOT));
        trees->ray_hits[k] =
            (RayHit){branches->rays,
                     {branches->exit_distance, branches->exit_body,
                      active & ints_equal(branches->exit_body, ints_splat(NO_BODY))}};
    }
    return packets;
}

static void trace_branches(RayTrees *trees) {
    const FrameScene *scene = trees->scene;
    if (!trees->has_sums)
        memset(trees->sums, 0, sizeof trees->sums);
    trees->has_sums = true;
    int packets = pop_branches(trees);
    stream_trace_closest(scene, &scene->glass, trees->ray_hits, packets, &trees->stream);
    for (int k = 0; k < packets; k++)
        trees->ray_hits[k].hits.active = ints_less(ints_splat(NO_SLOT), trees->branches[k].slot);
    stream_trace_closest(scene, &scene->opaque, trees->ray_hits, packets, &trees->stream);
    for (int k = 0; k < packets; k++) {
        Branches *branches = &trees->branches[k];
        const HitLanes *hits = &trees->ray_hits[k].hits;
        PhongPacket packet = {scene,       trees->ray_bounds, trees->grid,   branches->x,
                              branches->y, branches->sample,  branches->slot};
        add_secondary_bounds(&packet, &branches->rays, hits);
        Real3 value = shade_branches(trees, &packet, branches, hits, false);
        add_to_sums(trees, &packet, value);
    }
}

// Starts the trees of a packet of camera rays, and returns the radiance of their first hits alone.
KERNEL_FUNCTION Real3 ray_trees_add(RayTrees *trees, PhongPacket *packet, const Rays *rays) {
    trees->grid = packet->grid;
    while (trees->count >= STREAM_RAYS)
        trace_branches(trees);
    HitLanes hits = trace_camera_rays(packet, rays);
    Branches roots = {*rays,
                      real3_splat(1),
                      .min_reflection = real_splat(MIN_TREE_THROUGHPUT),
                      .slot = packet->slot,
                      .x = packet->x,
                      .y = packet->y,
                      .sample = packet->sample,
                      .state = ints_splat(1)};
    return shade_branches(trees, packet, &roots, &hits, true);
}

// Traces all that is left. Returns whether `sums` holds anything, which it does until the next
// tree.
KERNEL_INLINE bool ray_trees_finish(RayTrees *trees) {
    while (trees->count)
        trace_branches(trees);
    bool has_sums = trees->has_sums;
    trees->has_sums = false;
    return has_sums;
}
