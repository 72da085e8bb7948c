// Gathers the blended surfaces along rays, as a k-buffer does (Bavoil et al., "Multi-fragment
// effects on the GPU using the k-buffer", 2007). A body gives one layer, at its first hit, and all
// the faded bodies together give one. A model's blended surfaces each give their own.
#pragma once

#include "render/scene/blending.h"
#include "render/trace/kernels/bvh_walk.h"
#include "render/trace/kernels/trace_grid.h"

// Bits for the sets that a search takes.
enum {
    LIT_LAYERS = 1 << BLENDING_LIT,
    CROWD_LAYERS = 1 << BLENDING_CROWD,
    FADED_LAYERS = 1 << BLENDING_FADED,
    ALL_LAYERS = LIT_LAYERS | CROWD_LAYERS | FADED_LAYERS,
};

// Each member is one SIMD register.
typedef struct {
    Real distance, opacity; // REAL_FAR and 0 in a lane that has no such layer
    Ints body;
    Ints owner; // the parts of a body share it
} Layer;

// Each lane's layers, front to back.
typedef struct {
    Layer items[MAX_LAYERS];
    int count; // the most in any lane
} Layers;

KERNEL_INLINE Mask layer_is_present(const Layer *layer) {
    return real_less(layer->distance, real_splat(REAL_FAR));
}

// The share of the picture that the layer takes, which it also takes out of `transmittance`.
KERNEL_INLINE Real layer_weight(const Layer *layer, Real *transmittance) {
    Real weight = real_where(real_less(real_splat(MIN_LAYER_TRANSMITTANCE), *transmittance),
                             *transmittance * layer->opacity);
    *transmittance -= weight;
    return weight;
}

KERNEL_INLINE Real layers_transmittance(const Layers *layers) {
    Real transmittance = real_splat(1);
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++)
        layer_weight(layer, &transmittance);
    return transmittance;
}

// The lanes in which the layer is of that set.
KERNEL_INLINE Mask layer_is_in(const FrameScene *scene, const Layer *layer, Blending blending,
                               Mask active) {
    if (!blended_set(scene, blending) || !mask_any(active))
        return mask_none();
    Ints material = (Ints)record_load(scene->shadings.items, layer->body, active).field[4];
    RecordLanes material_tail =
        record_load(scene->render_scene->materials.table.items, 2 * material + 1, active);
    return active & ints_equal((Ints)material_tail.field[4], ints_splat((int32_t)blending));
}

// Optical depths are summed in fixed point, so that the order of the bodies does not matter.
enum { OPAQUE_DEPTH = 12 * OPTICAL_DEPTH_SCALE };

typedef struct {
    Rays rays;
    Real t_max;
    Ints optical_depth; // see RenderMaterial
    const FrameScene *scene;
    Layers *layers; // or NULL, if only the optical depth is wanted
    Mask active;
} LayerSearch;

KERNEL_INLINE Layer absent_layer(void) {
    return (Layer){real_splat(REAL_FAR), real_splat(0), ints_splat(NO_BODY), ints_splat(NO_BODY)};
}

// Ties go to the lower body.
KERNEL_INLINE Mask layer_is_before(const Layer *a, const Layer *b) {
    return real_less(a->distance, b->distance) |
           (real_less_equal(a->distance, b->distance) & ints_less(a->body, b->body));
}

// Where a farther part of the same body is listed, removes it. Returns the `active` lanes in which
// no nearer one is.
KERNEL_FUNCTION Mask replace_part(Layers *layers, const Layer *layer, Mask active) {
    Mask removed = mask_none();
    for (Layer *item = layers->items, *end = item + layers->count; item < end; item++) {
        Mask same = mask_and_not(active, removed) & ints_equal(item->owner, layer->owner);
        Mask is_nearer = layer_is_before(layer, item);
        active = mask_and_not(active, mask_and_not(same, is_nearer));
        removed |= same & is_nearer;
        Layer next = item + 1 < end ? item[1] : absent_layer();
        if (mask_any(removed))
            SELECT_FIELDS(removed, &next, item);
    }
    return active;
}

// Insertion sort from the back, since hits mostly come in order.
KERNEL_INLINE void insert_layer(LayerSearch *search, const Layer *layer, Mask active) {
    Layers *layers = search->layers;
    int capacity = search->scene->blended->max_layers;
    if (layers->count < capacity &&
        (!layers->count || mask_any(active & layer_is_present(&layers->items[layers->count - 1]))))
        layers->items[layers->count++] = absent_layer();
    Layer *item = &layers->items[layers->count - 1];
    for (active &= layer_is_before(layer, item); mask_any(active); item--) {
        Mask shifts =
            item > layers->items ? active & layer_is_before(layer, item - 1) : mask_none();
        Layer moved = *layer;
        if (mask_any(shifts))
            SELECT_FIELDS(shifts, item - 1, &moved);
        SELECT_FIELDS(active, &moved, item);
        active = shifts;
        if (item == layers->items)
            break;
    }
    if (layers->count == capacity)
        search->t_max =
            real_min(search->t_max, layers->items[capacity - 1].distance * (1 + 4 * RAY_EPSILON));
}

// Each surface of a model's blended layer, with the alpha that its file gives it there.
KERNEL_FUNCTION void add_model_surfaces(LayerSearch *search, int32_t body, Mask active) {
    const FrameScene *scene = search->scene;
    const Rays *rays = &search->rays;
    const InstanceShading *shading = &scene->shadings.items[body];
    const RenderMesh *mesh = frame_scene_mesh(scene, shading->kind);
    InstanceLanes instance =
        instance_load(scene, ints_splat(shading->handle), rays->time, active, active);
    Rays local_rays = rays_to_object(&instance, rays);
    Span kept = {mask_all(), real_splat(0), real_splat(REAL_FAR)};
    if (scene->cut.is_enabled)
        kept = clip_span(scene, rays);
    for (Real t_min = kept.enter;;) {
        MeshRayQuery query = mesh_query_begin(mesh, &instance, &local_rays, t_min,
                                              real_min(search->t_max, kept.leave), active);
        trace_mesh(mesh, CLOSEST_HIT, &query);
        active &= mesh_query_hit(&query);
        if (!mask_any(active))
            return;
        SurfaceInteraction si;
        si.alpha = real_splat(0);
        compute_surface_hit(scene, rays, real_where(active, query.distance), ints_splat(body),
                            active, real_splat(0), &si);
        insert_layer(search,
                     &(Layer){query.distance, si.alpha, ints_splat(body), ints_splat(NO_BODY)},
                     active);
        t_min = query.distance * (1 + 4 * RAY_EPSILON);
    }
}

// For hits on one instance.
KERNEL_INLINE void add_layer(LayerSearch *search, uint32_t handle, Real distance, Mask found) {
    const FrameScene *scene = search->scene;
    if (!mask_any(found))
        return;
    int32_t body = scene->transforms.items[handle / 2].body;
    const RenderMaterial *material = instance_material(scene, (size_t)body);
    if (!search->layers) {
        search->optical_depth +=
            ints_select(found, ints_splat(material->optical_depth), ints_splat(0));
        search->active &= ints_less(search->optical_depth, ints_splat(OPAQUE_DEPTH));
        return;
    }
    if (material->has_own_alpha) {
        add_model_surfaces(search, body, found);
        return;
    }
    Layer layer = {distance, real_splat(material->opacity), ints_splat(body),
                   ints_splat((int32_t)scene->shadings.items[body].id)};
    if (scene->render_scene->materials.any_blended_parts)
        found = replace_part(search->layers, &layer, found);
    if (mask_any(found))
        insert_layer(search, &layer, found);
}

KERNEL_FUNCTION void search_item(LayerSearch *search, const FrameScene *set, const GridItem *item,
                                 Mask active) {
    HitLanes hits = hits_begin(search->t_max, active);
    test_item(set, item, &search->rays, search->layers ? CLOSEST_HIT : ANY_HIT, &hits);
    add_layer(search, item->handle & GRID_ITEM_HANDLE, hits.distance,
              hits_found(&hits) | mask_and_not(active, hits.active));
}

KERNEL_FUNCTION void search_planes(LayerSearch *search, const FrameScene *set) {
    for (size_t i = 0; i < set->opaque.planes.count; i++) {
        HitLanes hits = hits_begin(search->t_max, search->active);
        uint32_t handle = set->opaque.planes.items[i] & ~(unsigned)HANDLE_SLICED;
        test_instance(set, SHAPE_PLANE, handle, &search->rays, CLOSEST_HIT, &hits);
        add_layer(search, handle, hits.distance, hits_found(&hits));
    }
}

KERNEL_FUNCTION void search_bvhs(LayerSearch *search, const FrameScene *set) {
    static const uint32_t shape_flags[ACCEL_BVHS] = {
        [ACCEL_BOXES] = GRID_ITEM_BOX, [ACCEL_GENERIC] = GRID_ITEM_BOX | GRID_ITEM_GENERIC};
    SlabRay slab_ray = slab_ray_from(&search->rays);
    unsigned signs = direction_signs(search->rays.direction, search->active);
    for (size_t k = 0; k < ACCEL_BVHS; k++) {
        const Bvh *bvh = &set->opaque.bvhs[k].binary;
        BvhWalk walk;
        bvh_walk_begin(&walk, bvh);
        for (const BvhNode *node; (node = bvh_walk_next(&walk));) {
            Mask inside =
                search->active & intersect_aabb(&slab_ray, &node->box, search->t_max).intersects;
            if (!mask_any(inside))
                continue;
            bvh_walk_descend_in_order(&walk, node, signs);
            for (uint32_t i = node->first; i < node->first + node->count; i++)
                search_item(search, set, &(GridItem){0, bvh->items.items[i].id | shape_flags[k]},
                            inside & search->active);
        }
    }
}

// Makes one pass for each distinct cell; see traverse_camera_grid.
KERNEL_INLINE void search_camera_grid(LayerSearch *search, const FrameScene *set, Ints x, Ints y) {
    const ScreenGrid *grid = set->grids;
    for (Mask remaining = search->active; mask_any(remaining);) {
        int32_t column = x[mask_first(remaining)] >> grid->cell_bits,
                row = y[mask_first(remaining)] >> grid->cell_bits;
        Mask active = remaining & in_cell(grid, column, x) & in_cell(grid, row, y);
        remaining = mask_and_not(remaining, active);
        CellItems items = cell_items(grid, (row & (grid->rows - 1)) * grid->columns +
                                               (column & (grid->columns - 1)));
        for (const GridItem *item = items.first;
             item < items.end &&
             mask_any(active & real_less_equal(real_splat(item->near), search->t_max));
             item++)
            search_item(search, set, item, active);
    }
}

// A surface that coincides with the one at `t_max`, as the faces of a cut do, is left out.
KERNEL_INLINE LayerSearch layer_search_begin(const FrameScene *scene, const Rays *rays, Real t_max,
                                             Mask active, Layers *layers) {
    if (layers)
        layers->count = 0;
    return (LayerSearch){*rays, t_max * (1 - 4 * RAY_EPSILON), ints_splat(0), scene, layers,
                         active};
}

// The layers before `t_max`. `pixels` are the columns and rows of camera rays, and otherwise NULL.
// The frame must have blended instances.
KERNEL_FUNCTION void gather_layers(const FrameScene *scene, unsigned sets, const Rays *rays,
                                   const Ints pixels[2], Real t_max, Mask active, Layers *layers) {
    LayerSearch search = layer_search_begin(scene, rays, t_max, active, layers);
    for (Blending blending = 0; blending < BLENDED_SETS && mask_any(active); blending++) {
        const FrameScene *set = sets >> blending & 1 ? blended_set(scene, blending) : NULL;
        if (!set)
            continue;
        if (blending == BLENDING_FADED) {
            HitLanes hits = pixels ? traverse_camera_grid(set, rays, pixels[0], pixels[1])
                                   : trace_closest(set, rays, active);
            Mask found = active & hits_found(&hits) & real_less(hits.distance, search.t_max);
            Layer layer = {hits.distance, real_splat(FADED_OPACITY), hits.body, hits.body};
            if (mask_any(found))
                insert_layer(&search, &layer, found);
            continue;
        }
        search_planes(&search, set);
        if (pixels && set->grids->is_built)
            search_camera_grid(&search, set, pixels[0], pixels[1]);
        else
            search_bvhs(&search, set);
    }
}
