// Primary and shadow rays through a ScreenGrid, where there is one. The results equal the BVHs'.
#pragma once

#include "render/trace/kernels/glass_shadow.h"
#include "render/trace/kernels/trace_stream.h"

typedef struct {
    const GridItem *first, *end;
} CellItems;

KERNEL_INLINE CellItems cell_items(const ScreenGrid *grid, int32_t cell) {
    const uint32_t *start = grid->starts.items + cell;
    return (CellItems){grid->items.items + start[0], grid->items.items + start[1]};
}

KERNEL_INLINE void test_item(const FrameScene *scene, const GridItem *item, const Rays *rays,
                             RayQuery query, HitLanes *hits) {
    if (__builtin_expect(item->handle & GRID_ITEM_GENERIC, 0))
        test_instance(scene, SHAPE_GENERIC, item->handle & GRID_ITEM_HANDLE, rays, query, hits);
    else if (item->handle & GRID_ITEM_BOX)
        test_instance(scene, SHAPE_BOX, item->handle & GRID_ITEM_HANDLE, rays, query, hits);
    else
        test_instance(scene, SHAPE_SPHERE, item->handle & GRID_ITEM_HANDLE, rays, query, hits);
}

// The lanes whose pixels the cell covers along one axis.
KERNEL_INLINE Mask in_cell(const ScreenGrid *grid, int32_t cell, Ints pixel) {
    Ints offset = pixel - (cell << grid->cell_bits);
    return ints_less(ints_splat(-1), offset) &
           ints_less(offset, ints_splat((1 << grid->cell_bits) + grid->overlap));
}

// For primary rays through those pixels. It makes one pass per distinct cell, and most packets need
// only one.
KERNEL_INLINE HitLanes traverse_camera_grid(const FrameScene *scene, const Rays *rays, Ints x,
                                            Ints y) {
    const ScreenGrid *grid = scene->grids;
    if (!grid->is_built)
        return trace_closest(scene, rays, mask_all());
    HitLanes hits = hits_begin(real_splat(REAL_FAR), mask_all());
    test_planes(scene, &scene->opaque, rays, CLOSEST_HIT, &hits);
    Mask overfull = mask_none();
    for (Mask remaining = mask_all(); mask_any(remaining);
         remaining = mask_and_not(remaining, hits.active)) {
        int32_t column = x[mask_first(remaining)] >> grid->cell_bits,
                row = y[mask_first(remaining)] >> grid->cell_bits;
        hits.active = remaining & in_cell(grid, column, x) & in_cell(grid, row, y);
        CellItems items = cell_items(grid, (row & (grid->rows - 1)) * grid->columns +
                                               (column & (grid->columns - 1)));
        if (items.end - items.first > MAX_ITEMS_PER_CELL) {
            overfull |= hits.active;
            continue;
        }
        for (const GridItem *item = items.first;
             item < items.end &&
             mask_any(hits.active & real_less_equal(real_splat(item->near), hits.distance));
             item++)
            test_item(scene, item, rays, CLOSEST_HIT, &hits);
    }
    if (mask_any(overfull)) {
        HitLanes fallback = trace_closest(scene, rays, overfull);
        hits.distance = real_select(overfull, fallback.distance, hits.distance);
        hits.body = ints_select(overfull, fallback.body, hits.body);
    }
    hits.active = mask_all();
    return hits;
}

// What primary rays through a square of pixels can meet, besides planes and the sky. The one box
// is opaque, and does not turn.
typedef enum { SEES_NO_BODY, SEES_ONE_BOX, SEES_MORE } Sight;

KERNEL_INLINE Sight sight_through(const FrameScene *scene, int left, int top, int side) {
    const ScreenGrid *grid = scene->grids;
    if (!grid->is_built)
        return SEES_MORE;
    uint32_t box = 0;
    for (int y = top; y < top + side; y += 1 << grid->cell_bits) {
        for (int x = left; x < left + side; x += 1 << grid->cell_bits) {
            CellItems items =
                cell_items(grid, (y >> grid->cell_bits & (grid->rows - 1)) * grid->columns +
                                     (x >> grid->cell_bits & (grid->columns - 1)));
            for (const GridItem *item = items.first; item < items.end; item++) {
                if ((item->handle & (~GRID_ITEM_HANDLE | HANDLE_SLICED)) != GRID_ITEM_BOX ||
                    (box && item->handle != box))
                    return SEES_MORE;
                box = item->handle;
            }
        }
    }
    return box ? SEES_ONE_BOX : SEES_NO_BODY;
}

// With a shadow catcher, a ray that hits a plane counts as a miss.
KERNEL_INLINE HitLanes trace_primary(const FrameScene *scene, const Rays *rays, Ints x, Ints y) {
    HitLanes hits = traverse_camera_grid(scene, rays, x, y);
    for (size_t i = 0; scene->render_scene->settings.hides_planes && i < scene->opaque.planes.count;
         i++) {
        Ints plane = ints_splat(scene->transforms.items[scene->opaque.planes.items[i] / 2].body);
        hits.body = ints_select(ints_equal(hits.body, plane), ints_splat(NO_BODY), hits.body);
    }
    return hits;
}

// Rays that hit nothing opaque, and those of them that may hit glass.
typedef struct {
    Mask unoccluded, may_hit_glass;
} Visibility;

// One pass per distinct cell. `depth` is each ray's origin along the grid's depth axis.
KERNEL_INLINE Visibility traverse_sun_grid(const FrameScene *scene, const ScreenGrid *grid,
                                           const Rays *rays, Ints cell, Real depth, Real t_max,
                                           Mask remaining) {
    Visibility visibility = {mask_none(), mask_none()};
    while (mask_any(remaining)) {
        int32_t index = cell[mask_first(remaining)];
        HitLanes hits = hits_begin(t_max, remaining & ints_equal(cell, ints_splat(index)));
        remaining = mask_and_not(remaining, hits.active);
        CellItems items = cell_items(grid, index);
        if (items.end - items.first > MAX_ITEMS_PER_CELL) {
            visibility.unoccluded |= trace_unoccluded(scene, rays, hits.active, t_max, true);
            visibility.may_hit_glass |= hits.active;
            continue;
        }
        for (const GridItem *item = items.first;
             item < items.end &&
             mask_any(hits.active & real_less_equal(real_splat(item->near), depth));
             item++) {
            if (item->handle & GRID_ITEM_GLASS)
                visibility.may_hit_glass |= hits.active;
            else
                test_item(scene, item, rays, ANY_HIT, &hits);
        }
        visibility.unoccluded |= hits.active;
    }
    return visibility;
}

// Where rays to a sun start in its grid.
typedef struct {
    Ints index;
    Real depth;
    Mask in_grid;
} SunCells;

KERNEL_INLINE SunCells sun_cells(const RenderLight *sun, const Rays *rays, Mask active) {
    const ScreenGrid *grid = sun->grid;
    Real across = real3_dot(rays->origin, real3_from_float3(grid->across)) - grid->corner[0];
    Real down = real3_dot(rays->origin, real3_from_float3(grid->down)) - grid->corner[1];
    Mask in_grid =
        active & real_less(real_splat(-1), real_min(across, down)) &
        real_less(real_max(across - grid->extent[0], down - grid->extent[1]), real_splat(1));
    return (SunCells){
        (ints_from_real(real_where(in_grid, down)) & (grid->rows - 1)) * grid->columns +
            (ints_from_real(real_where(in_grid, across)) & (grid->columns - 1)),
        origin_error(rays) - real3_dot(rays->origin, real3_from_float3(sun->position)), in_grid};
}

KERNEL_INLINE Visibility light_visibility(const FrameScene *scene, const RenderLight *light,
                                          const Rays *rays, Mask active, Real t_max) {
    const ScreenGrid *grid = light->grid;
    if (!grid)
        return (Visibility){
            trace_packet_unoccluded(scene, rays, active, t_max, light->ignores_planes), active};
    HitLanes hits = hits_begin(t_max, active);
    if (!light->ignores_planes)
        test_planes(scene, &scene->opaque, rays, ANY_HIT, &hits);
    SunCells cells = sun_cells(light, rays, hits.active);
    if (!mask_any(cells.in_grid))
        return (Visibility){hits.active, mask_none()};
    Visibility visibility =
        traverse_sun_grid(scene, grid, rays, cells.index, cells.depth, t_max, cells.in_grid);
    visibility.unoccluded |= mask_and_not(hits.active, cells.in_grid);
    return visibility;
}

// Transmittance along each shadow ray. Occluded rays become inactive.
KERNEL_INLINE Real3 trace_shadow(const FrameScene *scene, const RenderLight *light,
                                 const Rays *rays, Real t_max, Mask *active) {
    Visibility visibility = light_visibility(scene, light, rays, *active, t_max);
    *active = visibility.unoccluded;
    if (scene->glass.is_empty || !mask_any(visibility.unoccluded & visibility.may_hit_glass))
        return real3_splat(1);
    return glass_transmittance(scene, rays, t_max,
                               visibility.unoccluded & visibility.may_hit_glass);
}
