// Ray stream traversal of a SphereGrid by 3D DDA (Amanatides and Woo, "A fast voxel traversal
// algorithm for ray tracing", 1987), with empty space skipping. In each round every ray tests one
// batch of its cell's entries, those that pass get the exact test, and the rays take a step. Each
// stage is a loop of its own over all the rays, so that the CPU overlaps their cache misses.
#pragma once

#include "render/trace/kernels/ray_stream.h"

enum { MIN_QUEUED_TESTS = 8 };

// A ray's fields, of which vectors take three. Lengths are in cells, from where it enters the grid.
enum {
    WALK_ORIGIN = 0,
    WALK_DIRECTION = 3,
    WALK_INVERSE = 6,
    WALK_CELL = 9,   // the centre of its cell
    WALK_ENTER = 12, // where it enters that
    WALK_END,        // where it stops; negative once it has
    WALK_SKIPPED,    // from its own origin to the grid
    WALK_RAY,        // its index in the stream
    WALK_INDEX,      // its cell's; 0, which is empty, once it has stopped
    WALK_TESTED,     // how many of the cell's entries
    WALK_FIELDS
};

typedef struct {
    _Alignas(CACHE_LINE) union {
        float reals[STREAM_RAYS + LANES];
        int32_t ints[STREAM_RAYS + LANES];
    } fields[WALK_FIELDS];
    // For one round. `near` has a bit for each entry of the batch that passed.
    int32_t entry[STREAM_RAYS], untested[STREAM_RAYS], clearance[STREAM_RAYS], near[STREAM_RAYS];
    float limit[STREAM_RAYS];
    float start[3][STREAM_RAYS]; // where the ray enters its cell, in the entries' units
    int32_t visitors[STREAM_RAYS + LANES];
    int count; // the rest of the last packet holds stopped rays
} GridWalk;

KERNEL_INLINE Real walk_load(const GridWalk *walk, int field, int first) {
    return real_load_unaligned(walk->fields[field].reals + first);
}

KERNEL_INLINE Real3 walk_load3(const GridWalk *walk, int field, int first) {
    return (Real3){walk_load(walk, field, first), walk_load(walk, field + 1, first),
                   walk_load(walk, field + 2, first)};
}

KERNEL_INLINE void walk_store(GridWalk *walk, int field, int first, Real value) {
    real_store_unaligned(walk->fields[field].reals + first, value);
}

KERNEL_INLINE void walk_push(GridWalk *walk, const Real fields[WALK_FIELDS], Mask kept) {
    int count = walk->count;
    _Pragma("GCC unroll 32") for (int field = 0; field < WALK_FIELDS; field++)
        walk_store(walk, field, count, real_compress(kept, fields[field]));
    walk->count = count + (int)mask_count(kept);
}

KERNEL_INLINE void walk_pad(GridWalk *walk) {
    _Pragma("GCC unroll 32") for (int field = 0; field < WALK_FIELDS; field++)
        walk_store(walk, field, walk->count, real_splat(field == WALK_END ? -1 : 0));
}

KERNEL_INLINE void walk_compact(GridWalk *walk) {
    int count = walk->count;
    walk->count = 0;
    for (int first = 0; first < count; first += LANES) {
        Real fields[WALK_FIELDS];
        _Pragma("GCC unroll 32") for (int field = 0; field < WALK_FIELDS; field++) fields[field] =
            walk_load(walk, field, first);
        walk_push(walk, fields, real_less_equal(real_splat(0), fields[WALK_END]));
    }
    walk_pad(walk);
}

KERNEL_INLINE Ints cell_index(const SphereGrid *grid, Real3 point) {
    return (ints_from_real(point.z) * grid->sides[1] + ints_from_real(point.y)) * grid->sides[0] +
           ints_from_real(point.x);
}

KERNEL_INLINE Real cell_centre(Real x) { return real_from_ints(ints_from_real(x)) + 0.5f; }

// Starts those of a packet's rays that hit the grid. Returns any that come from too far away to be
// placed in it precisely.
KERNEL_INLINE Mask walk_begin(const SphereGrid *grid, const RayHit *ray_hit, int packet,
                              GridWalk *walk, RayStream *stream) {
    const Rays *rays = &ray_hit->rays;
    SlabRay slab_ray = slab_ray_from(rays);
    Real3 direction = rays->direction, inverse = slab_ray.inverse_direction;
    Real3 origin = real3_scale(real3_sub(rays->origin, broadcast_vector(grid->corner)),
                               real_splat(grid->inverse_cell));
    // Halfway into the border, so that rounding neither misses a sphere nor leaves the grid.
    Real3 high = {real_splat((float)grid->sides[0] - 0.5f),
                  real_splat((float)grid->sides[1] - 0.5f),
                  real_splat((float)grid->sides[2] - 0.5f)};
    Real3 error = real3_from_real(origin_error(rays) * grid->inverse_cell);
    Span span = slab_test(&(SlabRay){real3_add(origin, error), real3_sub(origin, error), inverse},
                          real3_splat(0.5f), high, ray_hit->hits.distance * grid->inverse_cell);
    Mask hit = ray_hit->hits.active & span.intersects;
    if (!mask_any(hit))
        return hit;
    Mask walks = hit & real_less_equal(origin_error(rays), real_splat(grid->max_error));
    stream_store_rays(stream, packet, rays, &slab_ray, ray_hit->hits.distance);
    origin = real3_where(walks, real3_add_scaled(origin, direction, span.enter));
    Real fields[WALK_FIELDS] = {origin.x,
                                origin.y,
                                origin.z,
                                direction.x,
                                direction.y,
                                direction.z,
                                inverse.x,
                                inverse.y,
                                inverse.z,
                                cell_centre(origin.x),
                                cell_centre(origin.y),
                                cell_centre(origin.z),
                                [WALK_END] = span.leave - span.enter,
                                [WALK_SKIPPED] = span.enter,
                                [WALK_RAY] = (Real)(ints_iota() + packet * LANES),
                                [WALK_INDEX] = (Real)cell_index(grid, origin)};
    walk_push(walk, fields, walks);
    return mask_and_not(hit, walks);
}

// Returns how many rays have entries to test, and lists them in `visitors`.
KERNEL_INLINE int open_cells(const SphereGrid *grid, GridWalk *walk) {
    const uint32_t *starts = grid->starts.items, *entries = grid->entries.items;
    int count = (walk->count + LANES - 1) & -LANES, visitors = 0;
    for (int k = 0; k < count; k++) {
        const uint32_t *cell = starts + walk->fields[WALK_INDEX].ints[k];
        int32_t entry = (int32_t)(cell[0] >> CLEARANCE_BITS) + walk->fields[WALK_TESTED].ints[k];
        prefetch(entries + entry);
        prefetch(entries + entry + GRID_BATCH - 1);
        walk->entry[k] = entry;
        walk->untested[k] = (int32_t)(cell[1] >> CLEARANCE_BITS) - entry;
        walk->clearance[k] = (int32_t)(cell[0] & MAX_CLEARANCE);
    }
    for (int first = 0; first < count; first += LANES) {
        Real3 start = real3_add_scaled(
            real3_sub(walk_load3(walk, WALK_ORIGIN, first), walk_load3(walk, WALK_CELL, first)),
            walk_load3(walk, WALK_DIRECTION, first), walk_load(walk, WALK_ENTER, first));
        start = real3_scale(start, real_splat(GRID_UNITS_PER_CELL * 0x1p24f));
        real_store_unaligned(walk->start[0] + first, start.x);
        real_store_unaligned(walk->start[1] + first, start.y);
        real_store_unaligned(walk->start[2] + first, start.z);
        Mask visits = ints_less(ints_splat(0), (Ints)real_load_unaligned(walk->untested + first));
        real_store_unaligned(walk->visitors + visitors,
                             real_compress(visits, (Real)(ints_iota() + first)));
        visitors += (int)mask_count(visits);
    }
    return visitors;
}

// A bit for each entry of the ray's batch whose bounding sphere it meets.
KERNEL_INLINE int32_t test_entries(const uint32_t *entries, const GridWalk *walk, int ray) {
    Real3 start = {real_splat(walk->start[0][ray]), real_splat(walk->start[1][ray]),
                   real_splat(walk->start[2][ray])};
    Real3 direction = {real_splat(walk->fields[WALK_DIRECTION].reals[ray]),
                       real_splat(walk->fields[WALK_DIRECTION + 1].reals[ray]),
                       real_splat(walk->fields[WALK_DIRECTION + 2].reals[ray])};
    unsigned near = 0;
    UNROLLED for (int first = 0; first < GRID_BATCH; first += LANES) {
        Uints bits = (Uints)real_load_unaligned(entries + walk->entry[ray] + first);
        Real3 offset =
            real3_sub((Real3){real_from_ints((Ints)bits), real_from_ints((Ints)(bits << 8)),
                              real_from_ints((Ints)(bits << 16))},
                      start);
        Real radius = real_from_ints((Ints)(bits << 24)),
             along = real_maxf(real3_dot(offset, direction), 0);
        near |=
            mask_bits(mask_below(walk->untested[ray] - first) &
                      real_less_equal(real3_dot(offset, offset) - radius * radius, along * along))
            << first;
    }
    return (int32_t)near;
}

// The queue holds the indices of entries.
KERNEL_INLINE void test_queued_entries(const FrameScene *scene, const SphereGrid *grid,
                                       RayQuery query, RayStream *stream) {
    const uint32_t *ids = grid->ids.items;
    const InstanceTransform *transforms = scene->transforms.items;
    for (unsigned k = 0, count = stream->leaf_count; k < count; k++) {
        uint32_t handle = ids[stream->leaf_item[k]];
        prefetch(&transforms[handle / 2]);
        stream->leaf_item[k] = ~(int32_t)handle;
    }
    for (unsigned k = 0; scene->bonds.count && k < stream->leaf_count; k++) {
        const BondedSphere *bonded = &scene->bonds.spheres.items[~stream->leaf_item[k] / 2];
        prefetch(&scene->bonds.halves.items[bonded->first]);
        prefetch(&scene->bonds.halves.items[bonded->first + bonded->count]);
    }
    while (stream->leaf_count)
        test_queued_leaves(scene, SHAPE_SPHERE, query, stream);
}

// Ends each ray's search at what it has hit.
KERNEL_INLINE void shorten_rays(const SphereGrid *grid, const RayStream *stream, GridWalk *walk) {
    for (int k = 0, count = (walk->count + LANES - 1) & -LANES; k < count; k++)
        walk->limit[k] = stream->rays[walk->fields[WALK_RAY].ints[k]].limit;
    for (int first = 0; first < walk->count; first += LANES)
        walk_store(walk, WALK_END, first,
                   real_min(walk_load(walk, WALK_END, first),
                            real_load_unaligned(walk->limit + first) * grid->inverse_cell -
                                walk_load(walk, WALK_SKIPPED, first)));
}

KERNEL_INLINE void test_near_entries(const FrameScene *scene, const SphereGrid *grid,
                                     RayQuery query, GridWalk *walk, RayStream *stream) {
    for (int first = 0; first < walk->count; first += LANES) {
        Ints entry = (Ints)real_load_unaligned(walk->entry + first),
             near = (Ints)real_load_unaligned(walk->near + first);
        near =
            ints_select(ints_less(ints_splat(0), (Ints)real_load_unaligned(walk->untested + first)),
                        near, ints_splat(0));
        stream_queue_bits(stream->leaf_ray, stream->leaf_item, &stream->leaf_count,
                          (Ints)walk_load(walk, WALK_RAY, first), entry, near);
        if (stream->leaf_count + LANES * (GRID_BATCH + 1) > STREAM_LEAF_CAPACITY)
            test_queued_entries(scene, grid, query, stream);
    }
    // A few tests cost as much as a packet of them, so they wait, while their rays go on.
    if (stream->leaf_count >= MIN_QUEUED_TESTS) {
        test_queued_entries(scene, grid, query, stream);
        shorten_rays(grid, stream, walk);
    }
}

// How many cells a ray moves along one axis, if it leaves the empty cells round it at `offset`.
KERNEL_INLINE Real cells_moved(Real offset, Real sign, Real clearance, Mask exits) {
    Real nearest = real_min(real_maxf(real_round(offset * sign), 0), clearance);
    return sign * real_select(exits, clearance + 1, nearest);
}

// Moves a packet on to each ray's next batch or cell. Returns the rays that have more to search.
KERNEL_INLINE Mask walk_step(const SphereGrid *grid, GridWalk *walk, int first) {
    Real3 inverse = walk_load3(walk, WALK_INVERSE, first),
          cell = walk_load3(walk, WALK_CELL, first),
          origin = real3_sub(walk_load3(walk, WALK_ORIGIN, first), cell);
    Real one = real_splat(1),
         clearance = real_from_ints((Ints)real_load_unaligned(walk->clearance + first));
    Real3 sign = {real_with_sign_of(one, inverse.x), real_with_sign_of(one, inverse.y),
                  real_with_sign_of(one, inverse.z)};
    Real3 exits = real3_mul(real3_sub(real3_scale(sign, clearance + 0.5f), origin), inverse);
    Real enter = walk_load(walk, WALK_ENTER, first),
         leave = real_max(real3_min_component(exits), enter);
    Real end = walk_load(walk, WALK_END, first);
    Mask stays =
        ints_less(ints_splat(GRID_BATCH), (Ints)real_load_unaligned(walk->untested + first));
    leave = real_select(stays, enter, leave);
    Mask goes_on = real_less_equal(leave, end), moves = mask_and_not(goes_on, stays);
    Real3 offset = real3_where(
        moves, real3_add_scaled(origin, walk_load3(walk, WALK_DIRECTION, first), leave));
    Mask x = moves & real_less_equal(exits.x, leave),
         y = mask_and_not(moves, x) & real_less_equal(exits.y, leave);
    cell = real3_add(cell,
                     (Real3){cells_moved(offset.x, sign.x, clearance, x),
                             cells_moved(offset.y, sign.y, clearance, y),
                             cells_moved(offset.z, sign.z, clearance, mask_and_not(moves, x | y))});
    walk_store(walk, WALK_CELL, first, cell.x);
    walk_store(walk, WALK_CELL + 1, first, cell.y);
    walk_store(walk, WALK_CELL + 2, first, cell.z);
    walk_store(walk, WALK_ENTER, first, real_where(goes_on, leave));
    walk_store(walk, WALK_END, first, real_select(goes_on, end, real_splat(-1)));
    walk_store(walk, WALK_INDEX, first, real_where(goes_on, (Real)cell_index(grid, cell)));
    walk_store(walk, WALK_TESTED, first,
               real_where(goes_on & stays,
                          (Real)((Ints)walk_load(walk, WALK_TESTED, first) + GRID_BATCH)));
    return goes_on;
}

KERNEL_INLINE void walk_grid(const FrameScene *scene, const SphereGrid *grid, RayQuery query,
                             GridWalk *walk, RayStream *stream) {
    stream->leaf_count = 0;
    walk_pad(walk);
    const uint32_t *entries = grid->entries.items, *ids = grid->ids.items;
    for (int alive = walk->count; alive > 0;) {
        if (alive <= (walk->count - 1) / LANES * LANES && 8 * alive <= 7 * walk->count)
            walk_compact(walk);
        for (int k = 0, visitors = open_cells(grid, walk); k < visitors; k++) {
            int ray = walk->visitors[k], near = walk->near[ray] = test_entries(entries, walk, ray);
            prefetch(ids + (walk->entry[ray] & -(near != 0)) +
                     __builtin_ctz((unsigned)near | 1U << GRID_BATCH));
        }
        test_near_entries(scene, grid, query, walk, stream);
        alive = 0;
        for (int first = 0; first < walk->count; first += LANES)
            alive += (int)mask_count(walk_step(grid, walk, first));
    }
    test_queued_entries(scene, grid, query, stream);
}

// Tests the spheres that are in the Accel's grid.
KERNEL_FUNCTION void stream_traverse_grid(const FrameScene *scene, const Accel *accel,
                                          RayQuery query, RayHit *ray_hits, int packets,
                                          RayStream *stream) {
    const SphereGrid *grid = &accel->bvhs[ACCEL_SPHERES].grid;
    GridWalk walk;
    walk.count = 0;
    for (int packet = 0; packet < packets; packet++) {
        RayHit *ray_hit = &ray_hits[packet];
        Mask distant = walk_begin(grid, ray_hit, packet, &walk, stream);
        if (mask_any(distant)) {
            Mask others = mask_and_not(ray_hit->hits.active, distant);
            SlabRay slab_ray = slab_ray_from(&ray_hit->rays);
            ray_hit->hits.active = distant;
            traverse_bvh(scene, accel, SHAPE_SPHERE, &ray_hit->rays, &slab_ray, query, false,
                         &ray_hit->hits);
            ray_hit->hits.active |= others;
        }
        stream_store_hits(stream, packet, &ray_hit->hits);
    }
    if (query == ANY_HIT)
        walk_grid(scene, grid, ANY_HIT, &walk, stream);
    else
        walk_grid(scene, grid, CLOSEST_HIT, &walk, stream);
    for (int packet = 0; packet < packets; packet++)
        stream_load_hits(stream, packet, query, &ray_hits[packet].hits);
}
