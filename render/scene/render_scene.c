// Builds the RenderScene: settings, environment, materials, extra instances and clip plane.
#include "render/scene/render_scene.h"

// Motion is linear within a slice. Large scenes get fewer, since each costs a pose per body.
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
static Section clip_plane_for(const Cut *cut, const View *home_view) {
    if (!cut)
        return (Section){0};
    Vec3 horizontal = vec3_across(home_view->forward, home_view->world_up);
    Vec3 view_direction = vec3_abs(vec3_length(horizontal) > 0.1 ? horizontal : home_view->forward);
    Vec3 normal = vec3_axis(view_direction.z == vec3_greatest(view_direction) ? 2
                            : view_direction.x >= view_direction.y            ? 0
                                                                              : 1);
    Section plane = {vec3_or(cut->point, vec3_add_scaled(home_view->position, home_view->forward,
                                                         home_view->distance)),
                     vec3_unit(vec3_or(cut->normal, normal))};
    if ((section_height(plane, home_view->position) < 0) != cut->flip)
        plane.normal = vec3_negate(plane.normal);
    return plane;
}

void render_scene_build(RenderScene *render_scene, const Scene *scene, const Model *model,
                        const Assets *assets, const View *home_view, Isa isa) {
    ExtraInstances extras;
    extras_build(&extras, scene, model, scene->render.mode == MODE_PATH);
    ResolvedSettings settings = plan_for(scene, home_view);
    if (extras.model) {
        scene = extras.scene;
        model = extras.model;
    }
    *render_scene = (RenderScene){scene,    model,           *home_view,
                                  settings, .props = extras, .slices = slices_for(scene, model)};
    render_scene->cut = clip_plane_for(scene->render.cut, home_view);
    heavens_make(&render_scene->environment, scene, assets, home_view);
    material_table_build(&render_scene->materials, scene, assets, isa);
}

void render_scene_free(RenderScene *render_scene) {
    heavens_free(&render_scene->environment);
    material_table_free(&render_scene->materials);
    extras_free(&render_scene->props);
}
