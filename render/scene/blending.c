// Fades instances, and completes the sets of blended ones.
#include "render/scene/blending.h"

#include "render/scene/screen_grid_build.h"
#include "render/scene/surface_parts.h"

// A faded body keeps this share of its colour, and takes the rest from a linear grey.
#define FADED_COLOR_SHARE 0.3
#define FADED_GREY 0.33

Vec3 faded_color(Vec3 linear) {
    return vec3_lerp(vec3_splat(FADED_GREY), linear, FADED_COLOR_SHARE);
}

// The links of a force chain, which have colours of their own, stay solid among faded grains.
static bool holds_force_links(const FrameScene *frame_scene, uint32_t id, int32_t handle) {
    const ExtraInstance *extra = extras_find(&frame_scene->render_scene->extras, id);
    const HalfBonds *bonds = &frame_scene->bonds;
    if (!extra || extra->kind != EXTRA_INSTANCE_HUB || !bonds->count || !bonds->colors.count)
        return false;
    const BondedSphere *hub = &bonds->spheres.items[handle / 2];
    return hub->count && bonds->colors.items[hub->first] & HAS_OWN_COLOR;
}

// They then take their sphere's pale colour.
static void drop_own_colors(HalfBonds *bonds, const InstanceShading *shading) {
    if (!bonds->count || !bonds->colors.count || shading->kind != SHAPE_SPHERE)
        return;
    BondedSphere sphere = bonds->spheres.items[shading->handle / 2];
    memset(bonds->colors.items + sphere.first, 0, sphere.count * sizeof *bonds->colors.items);
}

// `id` is the instance's own, and `owner` that of its shading record.
static bool is_faded(const ExtraInstances *extras, const Frame *frame, uint32_t id,
                     uint32_t owner) {
    return extras_is_surface(extras, id)
               ? surface_part_is_faded(extras, id - extras->first - extras->first_surface)
               : owner < frame->is_faded.count && frame->is_faded.items[owner];
}

void blending_fade(FrameScene *frame_scene, const Frame *frame, const Frame *extended) {
    const RenderScene *render_scene = frame_scene->render_scene;
    for (size_t i = 0; render_scene->model->may_fade && i < extended->states.count; i++) {
        InstanceShading *shading = &frame_scene->shadings.items[i];
        if (!is_faded(&render_scene->extras, frame, extended->states.items[i].id, shading->id) ||
            shading->kind == SHAPE_PLANE ||
            instance_material(frame_scene, i)->blending == BLENDING_HIDDEN ||
            holds_force_links(frame_scene, extended->states.items[i].id, shading->handle))
            continue;
        drop_own_colors(&frame_scene->bonds, shading);
        shading->material = render_scene->materials.faded;
        shading->color = float3_from(faded_color(vec3_from(shading->color)));
    }
}

// The set keeps the memory that is its own.
static void share_frame(FrameScene *set, const FrameScene *frame_scene) {
    FrameScene own = *set;
    *set = *frame_scene;
    set->blended = NULL;
    set->bonds.are_layers = true;
    set->glass = (Accel){.is_empty = true};
    set->opaque = own.opaque;
    memcpy(set->grids, own.grids, sizeof own.grids);
    memcpy(set->cell_rects, own.cell_rects, sizeof own.cell_rects);
    set->lights = own.lights;
    set->lights.count = 0;
}

// How many layers of that opacity leave too little for more to show.
static double layers_to_cover(double opacity) {
    return scalar_log(MIN_LAYER_TRANSMITTANCE) / scalar_log(1 - scalar_clamp(opacity, 1e-3, 0.999));
}

void blending_finish(FrameScene *frame_scene, Pool *pool) {
    BlendedSets *blended = frame_scene->blended;
    if (!blended)
        return;
    const MaterialTable *materials = &frame_scene->render_scene->materials;
    double layers = 2;
    for (Blending blending = 0; blending < BLENDED_SETS; blending++) {
        FrameScene *set = &blended->sets[blending];
        share_frame(set, frame_scene);
        if (set->opaque.is_empty)
            continue;
        for (size_t i = 0; blending != BLENDING_FADED && i < frame_scene->lights.count; i++)
            ARRAY_PUSH(set->lights, frame_scene->lights.items[i]);
        for (size_t i = 0; i < set->lights.count; i++)
            set->lights.items[i].grid = NULL;
        screen_grids_build(set, pool);
        frame_scene->has_thin_bodies |= set->has_thin_bodies;
        if (blending != BLENDING_FADED)
            layers += layers_to_cover(materials->min_opacities[blending]);
    }
    blended->max_layers = (int)scalar_min(layers, MAX_LAYERS);
}
