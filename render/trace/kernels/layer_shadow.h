// Shadows of blended bodies: each passes what its opacity leaves. Faded bodies cast none.
#pragma once

#include "render/trace/kernels/layers.h"

// Makes one pass for each distinct cell; see light_visibility.
KERNEL_INLINE void search_sun_grid(LayerSearch *search, const FrameScene *set,
                                   const RenderLight *sun) {
    SunCells cells = sun_cells(sun, &search->rays, search->active);
    for (Mask remaining = cells.in_grid; mask_any(remaining);) {
        int32_t index = cells.index[mask_first(remaining)];
        Mask active = remaining & ints_equal(cells.index, ints_splat(index));
        remaining = mask_and_not(remaining, active);
        CellItems items = cell_items(sun->grid, index);
        for (const GridItem *item = items.first;
             item < items.end &&
             mask_any(active &=
                      search->active & real_less_equal(real_splat(item->near), cells.depth));
             item++)
            search_item(search, set, item, active);
    }
}

// The set's copy of one of the scene's lights, if that has a grid.
KERNEL_INLINE const RenderLight *gridded_light(const FrameScene *scene, const FrameScene *set,
                                               const RenderLight *light) {
    for (size_t i = 0; i < set->lights.count && i < MAX_SCREEN_GRIDS; i++)
        if (light == &scene->lights.items[i] && set->lights.items[i].grid)
            return &set->lights.items[i];
    return NULL;
}

// What the layers of those sets pass before `t_max`; 1 in the lanes that are not active. `light` is
// the one that the rays go to, or NULL. The frame must have blended instances.
KERNEL_FUNCTION Real layer_shadow(const FrameScene *scene, unsigned sets, const RenderLight *light,
                                  const Rays *rays, Real t_max, Mask active) {
    Layers layers;
    bool needs_list = scene->render_scene->materials.any_blended_parts;
    LayerSearch search =
        layer_search_begin(scene, rays, t_max, active, needs_list ? &layers : NULL);
    for (Blending blending = 0; blending < BLENDING_FADED && mask_any(search.active); blending++) {
        const FrameScene *set = sets >> blending & 1 ? blended_set(scene, blending) : NULL;
        if (!set)
            continue;
        if (!light || !light->ignores_planes)
            search_planes(&search, set);
        const RenderLight *sun = gridded_light(scene, set, light);
        if (sun)
            search_sun_grid(&search, set, sun);
        else
            search_bvhs(&search, set);
    }
    if (needs_list)
        return layers_transmittance(&layers);
    Real depth = real_from_ints(search.optical_depth) * (1.f / OPTICAL_DEPTH_SCALE);
    return real_select(real_positive(depth), real_where(search.active, real_exp2(-depth)),
                       real_splat(1));
}

// `transmittance`, less what the blended bodies take from shadow rays. `light` may be NULL.
KERNEL_INLINE Real3 with_layer_shadow(const FrameScene *scene, const RenderLight *light,
                                      const Rays *rays, Real t_max, Mask active,
                                      Real3 transmittance) {
    if (!scene->blended)
        return transmittance;
    Rays copy = *rays; // so that the caller's can stay in registers
    return real3_scale(transmittance,
                       layer_shadow(scene, LIT_LAYERS | CROWD_LAYERS, light, &copy, t_max, active));
}

// Like trace_shadow, with the blended bodies too.
KERNEL_INLINE Real3 trace_layered_shadow(const FrameScene *scene, const RenderLight *light,
                                         const Rays *rays, Real t_max, Mask *active) {
    Real3 transmittance = trace_shadow(scene, light, rays, t_max, active);
    return with_layer_shadow(scene, light, rays, t_max, *active, transmittance);
}
