#include "render/scene/render_scene.h"

// Bodies move straight within a slice. Crowds get fewer, since each costs a pose for every body.
enum { MAX_SLICES = 32, MIN_SLICES = 2, POSES_AFFORDED = 1 << 17 };

static int slices_for(const Scene *scene, const Model *model) {
    if (scene->render.shutter == 0)
        return 0;
    int slices = MAX_SLICES;
    while (slices > MIN_SLICES && (size_t)slices * model->bodies.count > POSES_AFFORDED)
        slices /= 2;
    return slices;
}

// Left out, it stands upright through the point looked at, across the world's axis that is nearest
// to the line of sight.
static Section section_for(const Cut *cut, const View *home) {
    if (!cut)
        return (Section){0};
    Vec3 level = vec3_across(home->forward, home->world_up);
    Vec3 sight = vec3_abs(vec3_length(level) > 0.1 ? level : home->forward);
    Vec3 facing = vec3_axis(sight.z == vec3_greatest(sight) ? 2 : sight.x >= sight.y ? 0 : 1);
    Section section = {
        vec3_or(cut->point, vec3_add_scaled(home->position, home->forward, home->distance)),
        vec3_unit(vec3_or(cut->normal, facing))};
    if ((section_height(section, home->position) < 0) != cut->flip)
        section.normal = vec3_negate(section.normal);
    return section;
}

void render_scene_build(RenderScene *render_scene, const Scene *scene, const Model *model,
                        const Assets *assets, const View *home, Isa isa) {
    Props props;
    props_make(&props, scene, model, scene->render.mode == MODE_PATH);
    ResolvedSettings plan = plan_for(scene, home);
    if (props.model) {
        scene = props.scene;
        model = props.model;
    }
    *render_scene = (RenderScene){scene, model,          *home,
                                  plan,  .props = props, .slices = slices_for(scene, model)};
    render_scene->cut = section_for(scene->render.cut, home);
    heavens_make(&render_scene->heavens, scene, assets, home);
    finishes_make(&render_scene->finishes, scene, assets, isa);
}

void render_scene_free(RenderScene *render_scene) {
    heavens_free(&render_scene->heavens);
    finishes_free(&render_scene->finishes);
    props_free(&render_scene->props);
}
