// Chooses the bodies that photons are aimed at. Glass that hardly bends the light is left to
// straight shadow rays, which have no noise. No choice depends on the camera's present place, so
// none changes as it moves.
#include "render/scene/casters.h"

#include "render/scene/flat_casters.h"
#include "render/scene/photon_emitters.h"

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

enum { MAX_PHOTON_EMITTERS = 64 };

// Light from near the middle of a globe meets it squarely, and goes straight on. Photons take over
// between these distances from the middle, in radii.
#define GLOBE_MIDDLE 0.55
#define GLOBE_RIM 1.0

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

// From 1 in the middle of the box to 0 at its rim.
static double centrality(const InstanceBox *box, Vec3 point) {
    Vec3 local = mat3_apply_transposed(&box->axes, vec3_sub(point, box->centre));
    double offset = vec3_length(vec3_div(local, box->half));
    return offset < GLOBE_RIM ? scalar_min((GLOBE_RIM - offset) / (GLOBE_RIM - GLOBE_MIDDLE), 1)
                              : 0;
}

// See PhotonShares. It is less than 1 for a globe round a light.
static float refracted_share(const FrameScene *frame_scene, uint32_t instance) {
    if (frame_scene->shadings.items[instance].kind == SHAPE_BOX)
        return 1;
    const Caustics *caustics = &frame_scene->caustics;
    InstanceBox box = instance_box(frame_scene, instance);
    double straight = 0;
    for (size_t i = 0; i < frame_scene->lights.count; i++) {
        const RenderLight *light = &frame_scene->lights.items[i];
        if (light->kind != LIGHT_SUN)
            straight = scalar_max(straight, centrality(&box, vec3_from(light->position)));
    }
    for (size_t i = 0; i < caustics->emitters.count; i++) {
        uint32_t emitter = caustics->emitters.items[i];
        if (emitter != instance)
            straight = scalar_max(straight,
                                  (double)caustics->shares.items[emitter].emitted *
                                      centrality(&box, instance_box(frame_scene, emitter).centre));
    }
    return (float)(1 - straight);
}

static uint32_t glass_role(const FrameScene *frame_scene, uint32_t instance) {
    const InstanceShading *shading = &frame_scene->shadings.items[instance];
    const RenderMaterial *material = material_of(frame_scene, instance);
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

// A plane is too large to aim at. A ball, a capsule or a rod only spreads light thinly, and light
// sampling finds that.
static bool is_mirror(const FrameScene *frame_scene, uint32_t instance) {
    const RenderMaterial *material = material_of(frame_scene, instance);
    int32_t kind = frame_scene->shadings.items[instance].kind;
    bool is_polished =
        material->metallic > 0 && material->roughness * material->roughness <= MAX_CASTER_ALPHA;
    if (!(is_polished || material->reflect > 0) || material->blending != BLENDING_NONE ||
        kind == SHAPE_PLANE || kind == SHAPE_SPHERE || kind == SHAPE_ELLIPSOID ||
        kind == SHAPE_CAPSULE ||
        (kind >= KIND_FIRST_MESH && frame_scene_mesh(frame_scene, kind)->is_ball))
        return false;
    Vec3 half = instance_box(frame_scene, instance).half;
    return kind != SHAPE_CYLINDER || half.x > MAX_ROD_THICKNESS * half.y;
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

// Keeps the casters that have a role.
static void assign_roles(FrameScene *frame_scene, bool any_dense_glass) {
    Caustics *caustics = &frame_scene->caustics;
    size_t kept = 0;
    for (size_t i = 0; i < caustics->casters.count; i++) {
        uint32_t instance = caustics->casters.items[i], role = CASTS_REFLECTION;
        if (material_of(frame_scene, instance)->transmission > 0) {
            float share = any_dense_glass ? refracted_share(frame_scene, instance) : 0;
            role = share > 0 ? glass_role(frame_scene, instance) : 0;
            caustics->shares.items[instance].refracted = role & CASTS_REFRACTION ? share : 0;
        }
        caustics->roles.items[instance] = role;
        if (role)
            caustics->casters.items[kept++] = instance;
    }
    caustics->casters.count = kept;
}

void casters_choose(FrameScene *frame_scene, size_t instances, Vec3 camera) {
    const RenderScene *render_scene = frame_scene->render_scene;
    Caustics *caustics = &frame_scene->caustics;
    caustics->casters.count = caustics->roles.count = caustics->shares.count =
        caustics->emitters.count = 0;
    caustics->sharp.nodes.count = caustics->smooth.nodes.count = caustics->blurred.nodes.count = 0;
    caustics->camera = camera;
    caustics->clear_box_count = caustics->mirror_count = 0;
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
    ARRAY_EXTEND(caustics->roles, instances);
    ARRAY_EXTEND(caustics->shares, instances);
    size_t limit = MAX_CASTER_LIGHT_PAIRS / caustics->casters.count;
    photon_emitters_choose(frame_scene, instances,
                           limit < MAX_PHOTON_EMITTERS ? limit : MAX_PHOTON_EMITTERS);
    assign_roles(frame_scene, any_dense_glass);
    flat_casters_choose(frame_scene);
}

void caustics_free(Caustics *caustics) {
    free(caustics->casters.items);
    free(caustics->roles.items);
    free(caustics->shares.items);
    free(caustics->emitters.items);
    photon_map_free(&caustics->sharp);
    photon_map_free(&caustics->smooth);
    photon_map_free(&caustics->blurred);
}
