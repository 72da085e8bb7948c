// Chooses the casters that shadow rays are refracted through, or reflected in: boxes that are
// smooth, still and large in the view. Every shading point tests them all, so they are few.
#include "render/scene/flat_casters.h"

#include "render/scene/casters.h"

// The least width, and a ClearBox's least depth, as fractions of the view's height.
#define MIN_WIDTH 0.3
#define MIN_DEPTH 0.03

// Of a FlatMirror, over its width.
#define MAX_THICKNESS 0.25

// Each pair may take two more rays for each sample.
enum { MAX_MIRROR_LIGHT_PAIRS = 32 };

static void try_clear_box(FrameScene *frame_scene, uint32_t instance, const InstanceBox *box,
                          float ior) {
    Caustics *caustics = &frame_scene->caustics;
    // In a pane, nothing would bring the light that passes through other glass.
    if (caustics->clear_box_count == MAX_CLEAR_BOXES || ior <= 1 ||
        (!(caustics->roles.items[instance] & CASTS_REFRACTION) &&
         frame_scene->media.items[instance].has_neighbours))
        return;
    const Vec3 *axes = box->axes.column;
    caustics->clear_boxes[caustics->clear_box_count++] =
        (ClearBox){instance,
                   float3_from(box->centre),
                   float3_from(box->half),
                   {float3_from(axes[0]), float3_from(axes[1]), float3_from(axes[2])},
                   ior};
    caustics->roles.items[instance] |= REFRACTS_SHADOW_RAYS;
}

static void try_mirror(FrameScene *frame_scene, uint32_t instance, const InstanceBox *box) {
    Caustics *caustics = &frame_scene->caustics;
    double thickness = vec3_min_component(box->half);
    int thin = box->half.x == thickness   ? 0
               : box->half.y == thickness ? 1
                                          : 2,
        u = (thin + 1) % 3, v = (thin + 2) % 3;
    double width = vec3_at(box->half, u), height = vec3_at(box->half, v);
    if (caustics->mirror_count == MAX_FLAT_MIRRORS ||
        !(thickness < MAX_THICKNESS * scalar_min(width, height)) ||
        ((size_t)caustics->mirror_count + 1) * frame_scene->lights.count > MAX_MIRROR_LIGHT_PAIRS)
        return;
    const Vec3 *axes = box->axes.column;
    caustics->mirrors[caustics->mirror_count++] =
        (FlatMirror){instance,
                     float3_from(box->centre),
                     float3_from(axes[thin]),
                     float3_from(vec3_scale(axes[u], 1 / width)),
                     float3_from(vec3_scale(axes[v], 1 / height)),
                     (float)thickness};
    caustics->roles.items[instance] |= REFLECTS_SHADOW_RAYS;
}

void flat_casters_choose(FrameScene *frame_scene) {
    const RenderScene *render_scene = frame_scene->render_scene;
    double view = render_scene->home_view.distance * render_scene->home_view.half_height;
    for (size_t i = 0; !frame_scene->cut.is_enabled && i < frame_scene->caustics.casters.count;
         i++) {
        uint32_t instance = frame_scene->caustics.casters.items[i];
        const InstanceShading *shading = &frame_scene->shadings.items[instance];
        const RenderMaterial *material = &render_scene->materials.table.items[shading->material];
        InstanceBox box = instance_box(frame_scene, instance);
        if (shading->kind != SHAPE_BOX || shading->handle & HANDLE_SLICED || box.travel > 0 ||
            vec3_max_component(box.half) < MIN_WIDTH * view)
            continue;
        bool is_smooth = material->roughness <= MAX_FLAT_ROUGHNESS;
        if (material->transmission == 0 && (is_smooth || material->reflect > 0))
            try_mirror(frame_scene, instance, &box);
        else if (material->transmission > 0 && is_smooth &&
                 vec3_min_component(box.half) > MIN_DEPTH * view)
            try_clear_box(frame_scene, instance, &box, material->ior);
    }
}
