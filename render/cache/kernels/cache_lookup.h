// Finds the radiance cache's cell at a hit, and the light in it.
#pragma once

#include "render/cache/radiance_cache.h"
#include "render/trace/kernels/surface_interaction.h"

// In cells. It keeps flat faces at round coordinates off the cells' boundaries.
#define CELL_SHIFT 0.381966f

KERNEL_INLINE Uints cell_coordinate(Real cells) {
    return (Uints)ints_from_real(real_floor(real_clamp(cells + CELL_SHIFT, -1e6f, 1e6f))) &
           (CACHE_PERIOD - 1);
}

KERNEL_INLINE Uints mix_bits(Uints a) {
    a = (a ^ a >> 16) * 0x85ebca6bU;
    a = (a ^ a >> 13) * 0xc2b2ae35U;
    return a ^ a >> 16;
}

// Which of the six directions along the axes is nearest.
KERNEL_INLINE Uints normal_bin(Real3 normal) {
    Real3 size = real3_abs(normal);
    Mask is_y = real_less(size.x, size.y), is_z = real_less(real_max(size.x, size.y), size.z);
    Ints axis = ints_select(is_z, ints_splat(4), ints_select(is_y, ints_splat(2), ints_splat(0)));
    return (Uints)axis +
           ((Uints)real_select(is_z, normal.z, real_select(is_y, normal.y, normal.x)) >> 31);
}

// A sphere's axes are not always loaded, and a plane's centre follows the camera, so those two keep
// to the world's axes.
KERNEL_INLINE Uints cache_key(const RadianceCache *cache, const SurfaceInteraction *si) {
    Mask unturned = si->shading.is_sphere | si->shading.is_plane;
    Real3 offset = real3_sub(si->point, si->instance.centre);
    offset = real3_select(unturned, offset, onb_to_local(&si->instance.axes, offset));
    Real inverse_size = real_splat(1 / cache->cell_size);
    Real3 cells = real3_select(
        si->shading.is_plane,
        real3_add_scaled(real3_from_float3(cache->world_offset), si->point, inverse_size),
        real3_scale(offset, inverse_size));
    Uints position =
        (cell_coordinate(cells.x) * CACHE_PERIOD + cell_coordinate(cells.y)) * CACHE_PERIOD +
        cell_coordinate(cells.z);
    Uints side = normal_bin(
        real3_select(unturned, si->normal, onb_to_local(&si->instance.axes, si->normal)));
    return mix_bits(position + mix_bits(si->shading.id * 8 + side)) | 1;
}

// For a path's vertex with that number, from 1. Returns the lanes that have a cell.
KERNEL_INLINE Mask cache_lookup(const RadianceCache *cache, const SurfaceInteraction *si,
                                Ints bounce, Mask active, Real3 *light) {
    Mask has_table = ints_less(bounce, ints_splat(CACHE_TABLES + 1));
    Uints table = (Uints)ints_select(has_table & active, bounce, ints_splat(CACHE_TABLES)) - 1;
    Uints key = cache_key(cache, si);
    RecordLanes bucket =
        record_gather(cache->buckets.items,
                      (Ints)((key >> 1 & (cache->bucket_count - 1)) + table * cache->bucket_count));
    Mask is_first = ints_equal((Ints)bucket.field[0], (Ints)key);
    *light = real3_select(is_first, record_vector(&bucket, 1), record_vector(&bucket, 5));
    return active & (is_first | ints_equal((Ints)bucket.field[4], (Ints)key));
}
