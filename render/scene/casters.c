// Chooses the bodies that photons are aimed at. Glass that hardly bends the light is left to
// straight shadow rays, which have no noise. No choice depends on the camera's present place, so
// none changes as it moves.
#include "render/scene/casters.h"

// A slab that is thinner than this fraction of its width only shifts light a little.
#define MAX_PANE_THICKNESS 0.125
#define MAX_PANE_ROUGHNESS 0.1f

// In a pane that is smaller than this fraction of the view's height, twice that shift is not seen,
// and nor is the light that it reflects.
#define MAX_SMALL_PANE_SIZE 0.15

// A rod's diameter over its length.
#define MAX_ROD_THICKNESS 0.125

// Glass whose index is nearer to 1 hardly refracts.
#define MIN_REFRACTIVITY 0.02f

// With more than this, the smallest are left out: their caustics merge into an even light.
// Each pair of a caster and a light takes some photons, so those are limited too.
enum { MAX_CASTERS = 2048, MAX_CASTER_LIGHT_PAIRS = 16 * MAX_CASTERS };

// With more, they light a body from all sides, and camera paths find them.
enum { MAX_PHOTON_EMITTERS = 16 };

InstanceBox instance_box(const FrameScene *frame_scene, uint32_t instance) {
    int32_t handle = frame_scene->shadings.items[instance].handle;
    int slices = frame_scene->render_scene->slices, slice = handle & HANDLE_SLICED ? slices / 2 : 0;
    const InstanceTransform *transform = &frame_scene->transforms.items[handle / 2 + slice];
    Vec3 x = vec3_from(transform->axis_x), y = vec3_from(transform->axis_y),
         velocity = vec3_from(transform->velocity);
    return (InstanceBox){
        vec3_add_scaled(vec3_from(transform->centre), velocity, 0.5 * slices - slice),
        {fabsf(transform->half_x), transform->half_y, transform->half_z},
        {{x, y, vec3_cross(x, y)}},
        slices * vec3_length(velocity)};
}

static const RenderMaterial *material_of(const FrameScene *frame_scene, size_t instance) {
    return &frame_scene->render_scene->materials.table
                .items[frame_scene->shadings.items[instance].material];
}

static bool is_pane(const InstanceShading *shading, Vec3 half, double max_thickness) {
    double thickness = vec3_min_component(half);
    if (shading->kind == SHAPE_CYLINDER)
        return half.y <= max_thickness * half.x;
    double width = half.x + half.y + half.z - thickness - vec3_max_component(half);
    return shading->kind == SHAPE_BOX && thickness <= max_thickness * width;
}

static bool is_central(const InstanceBox *box, Vec3 point) {
    Vec3 local = mat3_apply_transposed(&box->axes, vec3_sub(point, box->centre));
    return vec3_length(vec3_div(local, box->half)) < 0.5;
}

// Light from near the middle of a globe meets it squarely. `emitters` are instances.
static bool is_globe(const FrameScene *frame_scene, uint32_t instance, const Indices *emitters) {
    if (frame_scene->shadings.items[instance].kind == SHAPE_BOX)
        return false;
    InstanceBox box = instance_box(frame_scene, instance);
    for (size_t i = 0; i < frame_scene->lights.count; i++) {
        const RenderLight *light = &frame_scene->lights.items[i];
        if (light->kind != LIGHT_SUN && is_central(&box, vec3_from(light->position)))
            return true;
    }
    for (size_t i = 0; i < emitters->count; i++)
        if (emitters->items[i] != instance &&
            is_central(&box, instance_box(frame_scene, emitters->items[i]).centre))
            return true;
    return false;
}

static uint32_t glass_role(const FrameScene *frame_scene, uint32_t instance, bool any_dense_glass) {
    const InstanceShading *shading = &frame_scene->shadings.items[instance];
    const RenderMaterial *material = material_of(frame_scene, instance);
    if (!any_dense_glass || is_globe(frame_scene, instance, &frame_scene->caustics.emitters))
        return 0;
    bool is_open =
        shading->kind >= KIND_FIRST_MESH && !frame_scene_mesh(frame_scene, shading->kind)->closed;
    Vec3 half = instance_box(frame_scene, instance).half;
    const View *home = &frame_scene->render_scene->home_view;
    bool is_clear = material->roughness < MAX_PANE_ROUGHNESS;
    bool is_small =
        vec3_max_component(half) < MAX_SMALL_PANE_SIZE * home->distance * home->half_height;
    if (is_clear && is_small && material->reflect < 0.5f &&
        is_pane(shading, half, 2 * MAX_PANE_THICKNESS))
        return 0;
    if (is_open || (is_clear && is_pane(shading, half, MAX_PANE_THICKNESS)))
        return CASTS_REFLECTION;
    return CASTS_REFLECTION | CASTS_REFRACTION;
}

// A plane is too large to aim at. A ball or a rod only spreads light thinly, and light sampling
// finds that.
static bool is_mirror(const FrameScene *frame_scene, uint32_t instance) {
    const RenderMaterial *material = material_of(frame_scene, instance);
    int32_t kind = frame_scene->shadings.items[instance].kind;
    bool is_polished =
        material->metallic > 0 && material->roughness * material->roughness <= MAX_CASTER_ALPHA;
    if (!(is_polished || material->reflect > 0) || kind == SHAPE_PLANE || kind == SHAPE_SPHERE ||
        kind == SHAPE_ELLIPSOID)
        return false;
    Vec3 half = instance_box(frame_scene, instance).half;
    return (kind != SHAPE_CYLINDER && kind != SHAPE_CAPSULE) || half.x > MAX_ROD_THICKNESS * half.y;
}

static double caster_size(const FrameScene *frame_scene, uint32_t instance) {
    return vec3_max_component(instance_box(frame_scene, instance).half);
}

// Bodies of about one size stay or go together.
static void drop_smallest(const FrameScene *frame_scene, Indices *casters) {
    while (casters->count > MAX_CASTERS ||
           casters->count * frame_scene->lights.count > MAX_CASTER_LIGHT_PAIRS) {
        double smallest = INFINITY;
        for (size_t i = 0; i < casters->count; i++)
            smallest = scalar_min(smallest, caster_size(frame_scene, casters->items[i]));
        size_t kept = 0;
        for (size_t i = 0; i < casters->count; i++)
            if (caster_size(frame_scene, casters->items[i]) > 2 * smallest)
                casters->items[kept++] = casters->items[i];
        casters->count = kept;
    }
}

static void choose_emitters(const FrameScene *frame_scene, size_t instances, Indices *emitters) {
    if (!frame_scene->emitter_count || frame_scene->emitter_count > MAX_PHOTON_EMITTERS)
        return;
    for (uint32_t i = 0; i < instances; i++)
        if (material_of(frame_scene, i)->emission > 0 &&
            frame_scene->shadings.items[i].kind != SHAPE_PLANE)
            ARRAY_PUSH(*emitters, i);
}

void casters_choose(FrameScene *frame_scene, size_t instances, Vec3 camera) {
    const RenderScene *render_scene = frame_scene->render_scene;
    Caustics *caustics = &frame_scene->caustics;
    caustics->casters.count = caustics->roles.count = caustics->emitters.count = 0;
    caustics->sharp.nodes.count = caustics->smooth.nodes.count = caustics->blurred.nodes.count = 0;
    caustics->camera = camera;
    if (render_scene->settings.mode != MODE_PATH || render_scene->settings.caustics ||
        !render_scene->materials.any_specular)
        return;
    bool any_dense_glass = false;
    for (uint32_t i = 0; i < instances; i++) {
        const RenderMaterial *material = material_of(frame_scene, i);
        any_dense_glass |= material->transmission > 0 && material->ior > 1 + MIN_REFRACTIVITY;
        if (material->transmission > 0 || is_mirror(frame_scene, i))
            ARRAY_PUSH(caustics->casters, i);
    }
    drop_smallest(frame_scene, &caustics->casters);
    if (!caustics->casters.count)
        return;
    choose_emitters(frame_scene, instances, &caustics->emitters);
    ARRAY_EXTEND(caustics->roles, instances);
    size_t kept = 0;
    for (size_t i = 0; i < caustics->casters.count; i++) {
        uint32_t instance = caustics->casters.items[i];
        uint32_t role = material_of(frame_scene, instance)->transmission > 0
                            ? glass_role(frame_scene, instance, any_dense_glass)
                            : CASTS_REFLECTION;
        caustics->roles.items[instance] = role;
        if (role)
            caustics->casters.items[kept++] = instance;
    }
    caustics->casters.count = kept;
}

void caustics_free(Caustics *caustics) {
    free(caustics->casters.items);
    free(caustics->roles.items);
    free(caustics->emitters.items);
    photon_map_free(&caustics->sharp);
    photon_map_free(&caustics->smooth);
    photon_map_free(&caustics->blurred);
}
