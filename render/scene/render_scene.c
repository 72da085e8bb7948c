#include "render/scene/render_scene.h"

// Bodies move straight within a slice. Crowds get fewer, since each costs a pose for every body.
enum { MOST_SLICES = 32, LEAST_SLICES = 2, POSES_AFFORDED = 1 << 17 };

static int slices_for(const Scene *scene, const Cast *cast) {
    if (scene->render.shutter == 0)
        return 0;
    int slices = MOST_SLICES;
    while (slices > LEAST_SLICES && (size_t)slices * cast->bodies.count > POSES_AFFORDED)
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

void scenery_make(Scenery *scenery, const Scene *scene, const Cast *cast, const Assets *assets,
                  const View *home, Isa isa) {
    Props props;
    props_make(&props, scene, cast, scene->render.mode == MODE_PATH);
    Plan plan = plan_for(scene, home);
    if (props.cast) {
        scene = props.scene;
        cast = props.cast;
    }
    *scenery =
        (Scenery){scene, cast, *home, plan, .props = props, .slices = slices_for(scene, cast)};
    scenery->cut = section_for(scene->render.cut, home);
    heavens_make(&scenery->heavens, scene, assets, home);
    finishes_make(&scenery->finishes, scene, assets, isa);
}

void scenery_free(Scenery *scenery) {
    heavens_free(&scenery->heavens);
    finishes_free(&scenery->finishes);
    props_free(&scenery->props);
}
