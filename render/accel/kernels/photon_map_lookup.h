// Looks up a packet of points in a PhotonMap.
#pragma once

#include "render/accel/photon_map.h"
#include "render/base/kernels/kernel.h"

// A node for each lane, 0 for none, and the points within those tiles, as fractions of 2^32.
typedef struct {
    Ints node;
    Uints at[3];
} TilePoints;

KERNEL_INLINE Uints fixed_point(Real fraction) {
    return (Uints)ints_from_real(real_minf(fraction, 0x1.fffffep-1f) * 0x1p30f) << 2;
}

KERNEL_INLINE TilePoints find_roots(const PhotonMap *map, Real3 point, Real3 normal, Mask active) {
    Real3 size = real3_abs(normal);
    Mask y = real_less_equal(real_max(size.x, size.z), size.y),
         x = mask_and_not(real_less_equal(size.z, size.x), y);
    Real3 at =
        real3_add(real3_scale(point, real_splat(map->scale)), real3_from_float3(map->offset));
    at = real3_where(active, real3_select(y, (Real3){at.z, at.x, at.y},
                                          real3_select(x, (Real3){at.y, at.z, at.x}, at)));
    at.z = at.z * SLABS_PER_TILE + map->slab_shift;
    Real3 whole = {real_floor(at.x), real_floor(at.y), real_floor(at.z)};
    Mask negative =
        real_less(real_select(y, normal.y, real_select(x, normal.x, normal.z)), real_splat(0));
    Ints key[] = {ints_from_real(whole.x), ints_from_real(whole.y), ints_from_real(whole.z),
                  ints_select(y, ints_splat(2), ints_select(x, ints_splat(0), ints_splat(4))) +
                      ints_select(negative, ints_splat(1), ints_splat(0))};
    Uints slot =
        TILE_HASH((Uints)key[0], (Uints)key[1], (Uints)key[2], (Uints)key[3]) >> map->roots.shift;
    Ints node = ints_splat(0);
    for (; mask_any(active); slot += 1) {
        RecordLanes root = record_load(map->roots.slots.items,
                                       (Ints)slot & (int32_t)(map->roots.slots.count - 1), active);
        Mask matches = active;
        UNROLLED for (int k = 0; k < 4; k++) matches &= ints_equal((Ints)root.field[k], key[k]);
        node = ints_select(matches, (Ints)root.field[4], node);
        active = mask_and_not(active, matches | ints_equal((Ints)root.field[4], ints_splat(0)));
    }
    return (TilePoints){
        node,
        {fixed_point(at.x - whole.x), fixed_point(at.y - whole.y), fixed_point(at.z - whole.z)}};
}

// Goes down to the finest tiles that hold the points.
KERNEL_INLINE void descend(const PhotonMap *map, TilePoints *points, Mask active) {
    bool is_coherent = true;
    for (Uints x = points->at[0], y = points->at[1], z = points->at[2]; mask_any(active); z <<= 1) {
        Ints index = 8 * points->node + (Ints)(x >> 31 | y >> 31 << 1 | z >> 31 << 2);
        int32_t first = is_coherent ? index[mask_first(active)] : 0;
        is_coherent =
            is_coherent && !mask_any(mask_and_not(active, ints_equal(index, ints_splat(first))));
        Ints child = is_coherent ? ints_splat((int32_t)map->children.items[first])
                                 : (Ints)gather_values(map->children.items, index, active);
        active &= ints_less(ints_splat(0), child);
        points->node = ints_select(active, child, points->node);
        x <<= 1;
        y <<= 1;
        points->at[0] = (Uints)ints_select(active, (Ints)x, (Ints)points->at[0]);
        points->at[1] = (Uints)ints_select(active, (Ints)y, (Ints)points->at[1]);
    }
}

// Sets the texels of the lanes that have light near them, and returns those lanes.
KERNEL_FUNCTION Mask photon_map_lookup(const PhotonMap *map, const Real3 *point,
                                       const Real3 *normal, bool interpolates, Mask active,
                                       Texel texels[LANES]) {
    active &= mask_if(!photon_map_is_empty(map)) &
              real_positive(real3_min_component(real3_sub(*point, real3_from_float3(map->low)))) &
              real_positive(real3_min_component(real3_sub(real3_from_float3(map->high), *point)));
    if (!mask_any(active))
        return active;
    TilePoints points = find_roots(map, *point, *normal, active);
    active &= ints_less(ints_splat(0), points.node);
    descend(map, &points, active);
    Real u = real_from_ints((Ints)(points.at[0] >> 8)) * (0x1p-24f * TILE_CELLS),
         v = real_from_ints((Ints)(points.at[1] >> 8)) * (0x1p-24f * TILE_CELLS);
    Ints column = ints_from_real(u), row = ints_from_real(v), first = row * TILE_TEXELS + column;
    Real across[] = SPLINE_WEIGHTS(u - real_from_ints(column)),
         down[] = SPLINE_WEIGHTS(v - real_from_ints(row));
    for (unsigned remaining = mask_bits(active); remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        const Texel *corner = map->tiles.items[points.node[lane]].texels + first[lane];
        if (!interpolates) {
            texels[lane] = corner[TILE_TEXELS + 1];
            continue;
        }
        Texel sum = {0};
        UNROLLED for (int k = 0; k < 3; k++, corner += TILE_TEXELS) sum +=
            (corner[0] * across[0][lane] + corner[1] * across[1][lane] +
             corner[2] * across[2][lane]) *
            down[k][lane];
        texels[lane] = sum;
    }
    return active;
}
