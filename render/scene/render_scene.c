// Builds the RenderScene: settings, environment, materials, extra instances and clip plane.
#include "render/scene/render_scene.h"

#include "render/scene/media.h"
#include "render/scene/view_change.h"

// Velocity and spin are constant within a slice. Large scenes get fewer, since each costs a pose
// per body.
enum { MAX_SLICES = 32, MIN_SLICES = 2, POSE_BUDGET = 1 << 17 };

static int slices_for(const Scene *scene, const Model *model) {
    if (scene->render.shutter == 0)
        return 0;
    int slices = MAX_SLICES;
    while (slices > MIN_SLICES && (size_t)slices * model->bodies.count > POSE_BUDGET)
        slices /= 2;
    return slices;
}

// By default it is vertical, through the look-at point, and normal to the world axis nearest to the
// view direction.
static ClipPlane clip_plane_for(const Cut *cut, const View *home_view) {
    if (!cut)
        return (ClipPlane){0};
    Vec3 horizontal = vec3_reject(home_view->forward, home_view->world_up);
    Vec3 view_direction = vec3_abs(vec3_length(horizontal) > 0.1 ? horizontal : home_view->forward);
    Vec3 normal = vec3_axis(view_direction.z == vec3_max_component(view_direction) ? 2
                            : view_direction.x >= view_direction.y                 ? 0
                                                                                   : 1);
    ClipPlane plane = {vec3_or(cut->point, vec3_add_scaled(home_view->position, home_view->forward,
                                                           home_view->distance)),
                       vec3_normalize(vec3_or(cut->normal, normal))};
    if ((clip_plane_distance(plane, home_view->position) < 0) != cut->flip)
        plane.normal = vec3_negate(plane.normal);
    return plane;
}

static bool extras_have_blended_parts(const ExtraInstances *extras,
                                      const MaterialTable *materials) {
    for (size_t i = 0; materials->any_blended && extras->model && i < extras->items.count; i++)
        if (material_table_at(materials, extras->model->bodies.items[extras->first + i].desc_index)
                ->blending < BLENDED_SETS)
            return true;
    return false;
}

void render_scene_build(RenderScene *render_scene, const Scene *scene, const Model *model,
                        const Assets *assets, const View *home_view, Isa isa) {
    ExtraInstances extras;
    extras_build(&extras, scene, model, assets, isa, home_view->floor_height,
                 scene->render.mode == MODE_PATH || scene_has_glass(scene));
    ResolvedSettings settings = settings_resolve(scene, home_view);
    if (extras.model) {
        scene = extras.scene;
        model = extras.model;
    }
    *render_scene = (RenderScene){
        scene, model, *home_view, settings, .extras = extras, .slices = slices_for(scene, model)};
    render_scene->cut = clip_plane_for(scene->render.cut, home_view);
    environment_build(&render_scene->environment, scene, assets, home_view);
    material_table_build(&render_scene->materials, scene, model, assets, isa);
    render_scene->materials.any_blended_parts |=
        extras_have_blended_parts(&extras, &render_scene->materials);
    render_scene->materials.any_relief |= extras.layers.any_bumps;
    piece_table_build(&render_scene->pieces, scene, model);
    media_measure_meshes(render_scene);
}

void render_scene_set_home_view(RenderScene *render_scene, const View *home_view) {
    const Scene *scene = render_scene->scene;
    render_scene->home_view = *home_view;
    render_scene->cut = clip_plane_for(scene->render.cut, home_view);
    if (!scene->sky.file) // a map does not turn with the camera
        environment_build(&render_scene->environment, scene, NULL, home_view);
}

void render_scene_free(RenderScene *render_scene) {
    environment_free(&render_scene->environment);
    material_table_free(&render_scene->materials);
    free(render_scene->mesh_thicknesses.items);
    piece_table_free(&render_scene->pieces);
    extras_free(&render_scene->extras);
}
