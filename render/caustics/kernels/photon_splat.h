// Splats packets of photons into a PhotonMap.
#pragma once

#include "render/accel/photon_map.h"
#include "render/base/kernels/kernel.h"

// A photon also goes to the textures whose axes are within this of its normal's largest component,
// since the surface beside it may read those.
#define FLAT_AXIS_TOLERANCE 0.05f
#define CURVED_AXIS_TOLERANCE 0.3f

// No coordinate may exceed this many cells, or a float would lose its place in the cell.
#define MAX_CELL_COORDINATE 0x1p19f

// A kernel reaches this many times its `cell`.
#define KERNEL_REACH 6.f

// Photons where they landed, relative to the camera.
typedef struct {
    Real3 point, normal;
    Real3 source;  // their last bounce
    Real3 flux;    // over pi: the radiance of a white diffuse surface times its area
    Real on_curve; // 1 where the surface's normal varies, else 0
} Landings;

// What each lane adds to one level of one texture.
typedef struct {
    Ints tile[2], first_slab, last_slab, layer, texel;
    Real across[3], down[3];
} Footprints;

// `at` is in root tiles, and `slope` that of the surface. `tiles` is 2^level, and the weights sum
// to `scale`.
KERNEL_INLINE Footprints footprints_at(Real3 at, Real slope, Real tiles, Ints layer, Real scale) {
    Real u = at.x * tiles * TILE_CELLS, v = at.y * tiles * TILE_CELLS, left = real_floor(u),
         top = real_floor(v);
    Ints column = ints_from_real(left), row = ints_from_real(top);
    Real reach = slope * (2.f * SLABS_PER_TILE / TILE_CELLS);
    Footprints footprints = {{column >> 3, row >> 3},
                             ints_from_real(real_floor(at.z * tiles - reach)),
                             ints_from_real(real_floor(at.z * tiles + reach)),
                             layer,
                             (row & 7) * TILE_TEXELS + (column & 7),
                             SPLINE_WEIGHTS(u - left),
                             SPLINE_WEIGHTS(v - top)};
    UNROLLED for (int k = 0; k < 3; k++) footprints.down[k] *= scale;
    return footprints;
}

KERNEL_INLINE void add_footprint(PhotonMap *map, const Footprints *footprints, int lane,
                                 const Texel *value) {
    TileKey key = {
        {footprints->tile[0][lane], footprints->tile[1][lane], footprints->first_slab[lane]},
        footprints->layer[lane]};
    for (; key.at[2] <= footprints->last_slab[lane]; key.at[2]++) {
        uint32_t node = photon_map_tile(map, &key);
        Texel *corner = map->tiles.items[node].texels + footprints->texel[lane];
        UNROLLED for (int row = 0; row < 3; row++, corner += TILE_TEXELS) {
            Texel share = *value * footprints->down[row][lane];
            UNROLLED for (int k = 0; k < 3; k++) corner[k] += share * footprints->across[k][lane];
        }
    }
}

// Sets the footprints on two neighbouring levels, which together have the variance of a kernel
// `cell` wide, so that it changes smoothly. That is in root cells.
KERNEL_INLINE void project(const PhotonMap *map, const Landings *landings, int axis, Real cell,
                           Real share, Mask active, Footprints footprints[2]) {
    Real3 size = real3_abs(landings->normal);
    Real3 at = real3_add(real3_scale(landings->point, real_splat(map->scale)),
                         real3_from_float3(map->offset));
    const Real coordinates[] = {at.x, at.y, at.z},
               components[] = {landings->normal.x, landings->normal.y, landings->normal.z};
    at = real3_where(active, (Real3){coordinates[(axis + 1) % 3], coordinates[(axis + 2) % 3],
                                     coordinates[axis] * SLABS_PER_TILE + map->slab_shift});
    Real cosine = real_abs(components[axis]);
    Real slope = real_where(active, (real3_sum(size) - cosine) / cosine + 0.05f +
                                        0.25f * landings->on_curve);
    Ints level = 126 - ((Ints)cell >> 23);
    Real tiles = (Real)((level + 127) << 23), fraction = cell * tiles,
         coarse = (4 * fraction * fraction - 1) / 3;
    Ints layer =
        level * TILE_LAYERS_PER_LEVEL + 2 * axis +
        ints_select(real_less(components[axis], real_splat(0)), ints_splat(1), ints_splat(0));
    // The cosine turns flux per projected area into flux per area.
    Real inverse_cell = tiles * (TILE_CELLS * map->scale),
         density = share * cosine * inverse_cell * inverse_cell;
    footprints[0] = footprints_at(at, slope, tiles, layer, density * coarse);
    footprints[1] = footprints_at(at, slope, 2 * tiles, layer + TILE_LAYERS_PER_LEVEL,
                                  4 * density * (1 - coarse));
}

// The bounds of all that has been splatted, by lane.
typedef struct {
    Real3 low, high;
} SplatBounds;

// Adds that share of each photon's flux. Its kernel has a standard deviation of 0.71 `cell`, m.
// `property` goes to TEXEL_PROPERTY.
KERNEL_FUNCTION void splat_photons(PhotonMap *map, const Landings *landings, Real share, Real cell,
                                   Real property, Mask active, SplatBounds *bounds) {
    Real min_cell = (real3_max_component(real3_abs(landings->point)) * map->scale + 2) *
                    (2 * TILE_CELLS / MAX_CELL_COORDINATE);
    active &= real_positive(share) & real_less(min_cell, real_splat(1));
    if (!mask_any(active))
        return;
    Real relative =
        real_select(active, real_minf(real_max(cell * (TILE_CELLS * map->scale), min_cell), 0.999f),
                    real_splat(0.5f));
    Real3 reach = real3_from_real(relative * (KERNEL_REACH / (TILE_CELLS * map->scale)));
    bounds->low = real3_select(active, real3_min(bounds->low, real3_sub(landings->point, reach)),
                               bounds->low);
    bounds->high = real3_select(active, real3_max(bounds->high, real3_add(landings->point, reach)),
                                bounds->high);
    Real weight = real3_sum(landings->flux);
    Real3 source = real3_scale(landings->source, weight), size = real3_abs(landings->normal);
    Real fields[] = {
        landings->flux.x, landings->flux.y, landings->flux.z, weight * property,
        source.x,         source.y,         source.z,         real3_dot(source, landings->source)};
    _Alignas(CACHE_LINE) Texel values[LANES];
    uint32_t lanes[LANES];
    real_store_unaligned(lanes, (Real)ints_iota());
    real_scatter((float *)values, lanes, fields);
    Real threshold = real3_max_component(size) - real_lerp(real_splat(FLAT_AXIS_TOLERANCE),
                                                           real_splat(CURVED_AXIS_TOLERANCE),
                                                           landings->on_curve);
    const Real sizes[] = {size.x, size.y, size.z};
    // Each texture gets its photons in their own order, so the sums are the same for any LANES.
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        Mask faces = active & real_less_equal(threshold, sizes[axis]);
        if (!mask_any(faces))
            continue;
        Footprints footprints[2];
        project(map, landings, axis, relative, share, faces, footprints);
        for (unsigned remaining = mask_bits(faces); remaining; remaining &= remaining - 1)
            for (int k = 0; k < 2; k++)
                add_footprint(map, &footprints[k], __builtin_ctz(remaining),
                              &values[__builtin_ctz(remaining)]);
    }
}
