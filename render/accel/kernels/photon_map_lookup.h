// Looks up a packet of points in a PhotonMap.
#pragma once

#include "render/accel/photon_map.h"
#include "render/base/kernels/kernel.h"

// A node for each lane, 0 for none, and the points within those tiles, from 0 to 1.
typedef struct {
    Ints node;
    Real3 at;
} TilePoints;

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
    return (TilePoints){node, real3_min(real3_sub(at, whole), real3_splat(0x1.fffffep-1f))};
}

KERNEL_INLINE void descend(const PhotonMap *map, TilePoints *points, Mask active) {
    while (mask_any(active)) {
        Real3 at = real3_add(points->at, points->at);
        Ints x = ints_from_real(at.x), y = ints_from_real(at.y), z = ints_from_real(at.z);
        Ints index = 8 * points->node + x + 2 * y + 4 * z;
        int32_t first = index[mask_first(active)];
        Ints child = mask_any(mask_and_not(active, ints_equal(index, ints_splat(first))))
                         ? (Ints)gather_values(map->children.items, index, active)
                         : ints_splat((int32_t)map->children.items[first]);
        active &= ints_less(ints_splat(0), child);
        points->node = ints_select(active, child, points->node);
        points->at = real3_select(
            active, real3_sub(at, (Real3){real_from_ints(x), real_from_ints(y), real_from_ints(z)}),
            points->at);
    }
}

// Sets the texels of the lanes that have light near them, and returns those lanes.
KERNEL_FUNCTION Mask photon_map_lookup(const PhotonMap *map, const Real3 *point,
                                       const Real3 *normal, Mask active, Texel texels[LANES]) {
    active &= mask_if(!photon_map_is_empty(map)) &
              real_positive(real3_min_component(real3_sub(*point, real3_from_float3(map->low)))) &
              real_positive(real3_min_component(real3_sub(real3_from_float3(map->high), *point)));
    if (!mask_any(active))
        return active;
    TilePoints points = find_roots(map, *point, *normal, active);
    active &= ints_less(ints_splat(0), points.node);
    descend(map, &points, active);
    Real u = points.at.x * TILE_CELLS, v = points.at.y * TILE_CELLS;
    Ints column = ints_from_real(u), row = ints_from_real(v), first = row * TILE_TEXELS + column;
    Real across[] = SPLINE_WEIGHTS(u - real_from_ints(column)),
         down[] = SPLINE_WEIGHTS(v - real_from_ints(row));
    for (unsigned remaining = mask_bits(active); remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        const Texel *corner = map->tiles.items[points.node[lane]].texels + first[lane];
        Texel sum = {0};
        UNROLLED for (int k = 0; k < 3; k++, corner += TILE_TEXELS) sum +=
            (corner[0] * across[0][lane] + corner[1] * across[1][lane] +
             corner[2] * across[2][lane]) *
            down[k][lane];
        texels[lane] = sum;
    }
    return active;
}
