#include "render/scene/lights.h"

#include "render/scene/color.h"
#include "render/scene/occluders.h"

// A narrower sun is lost in the rounding of directions, so it counts as a point.
#define MIN_SUN_SIZE 1e-9

static void shape_area(Lamp *lamp, const Light *light, Vec3 up) {
    Vec3 facing =
        vec3_unit(vec3_is_given(light->look_at) ? vec3_sub(light->look_at, light->position)
                                                : vec3_or(light->direction, vec3_negate(up)));
    Vec3 across = vec3_cross(facing, up);
    across = vec3_unit(vec3_length(across) > 1e-9
                           ? across
                           : vec3_across(vec3_axis(fabs(facing.x) < 0.9 ? 0 : 2), facing));
    lamp->size = 1;
    lamp->facing = float3_from(facing);
    lamp->across = float3_from(vec3_scale(across, light->width / 2));
    lamp->upward = float3_from(
        vec3_scale(vec3_cross(across, facing), number_or(light->height, light->width) / 2));
}

static Lamp lamp_of(const Scene *scene, const Light *light, Vec3 up, Vec3 camera) {
    Lamp lamp = {
        .kind = light->type,
        .place = float3_from(vec3_sub(light->position, camera)),
        .color = float3_from(exposed(scene, radiance_of(light->color, light->intensity))),
        .size = (float)light->radius,
    };
    if (light->type == LIGHT_SUN) {
        double sine = scalar_sin_cos_turns(light->angle / 1440).sin, size = 2 * sine * sine;
        lamp.place =
            float3_from(vec3_negate(vec3_unit(vec3_or(light->direction, (Vec3){-1, -2, -1}))));
        lamp.size = size < MIN_SUN_SIZE ? 0 : (float)size;
    } else if (light->type == LIGHT_AREA) {
        shape_area(&lamp, light, up);
    }
    return lamp;
}

// Directions are to the right, up and away, as the camera stands. Phong mode has no bounced light,
// so it gets a second sun to fill the shadows.
static const Light PHONG_SUNS[] = {
    {.direction = {0.6, -1, 0.55}, .color = {1, 0.95, 0.86}, .intensity = 0.75, .angle = 4},
    {.direction = {-0.8, -0.45, 0.6}, .color = {0.92, 0.95, 1}, .intensity = 0.15, .angle = 20},
};
static const Light PATH_SUN = {
    .direction = {0.85, -0.8, 0.42}, .color = {1, 0.945, 0.85}, .intensity = 1.35, .angle = 3};

static void add_default_sun(Lamps *lamps, const Scene *scene, Light sun, const View *home) {
    Mat3 axes = {{home->right, home->world_up, vec3_cross(home->world_up, home->right)}};
    sun.direction = mat3_apply(&axes, sun.direction);
    Lamp lamp = lamp_of(scene, &sun, home->world_up, vec3_all(0));
    lamp.passes_planes = true;
    ARRAY_PUSH(*lamps, lamp);
}

void lamps_set(Lamps *lamps, const Scene *scene, const View *home, Vec3 camera) {
    lamps->count = 0;
    for (size_t i = 0; i < scene->lights.count; i++)
        ARRAY_PUSH(*lamps, lamp_of(scene, &scene->lights.items[i], home->world_up, camera));
    if (scene->lights.items || scene->sky.file) // a map brings its own sun
        return;
    if (scene->render.mode == MODE_PATH)
        add_default_sun(lamps, scene, PATH_SUN, home);
    else
        for (size_t i = 0; i < COUNT_OF(PHONG_SUNS); i++)
            add_default_sun(lamps, scene, PHONG_SUNS[i], home);
}

void lamps_add_map_suns(Lamps *lamps, const Heavens *heavens) {
    Mat3 axes = {{vec3_from(heavens->right), vec3_from(heavens->up), vec3_from(heavens->front)}};
    for (const MapSun *sun = heavens->map.suns; sun < heavens->map.suns + heavens->map.sun_count;
         sun++) {
        Vec3 light =
            vec3_min(vec3_mul(sun->light, vec3_from(heavens->light.horizon)), vec3_all(1e20));
        ARRAY_PUSH(*lamps,
                   (Lamp){LIGHT_SUN, float3_from(vec3_unit(mat3_apply(&axes, sun->toward))),
                          float3_from(light), (float)scalar_clamp(sun->size, MIN_SUN_SIZE, 1)});
    }
}

void lamps_light_room(Lamps *lamps, const RenderScene *render_scene, const Frame *frame,
                      Vec3 camera) {
    const Scene *scene = render_scene->scene;
    const View *home = &render_scene->home;
    if (scene->lights.items || scene->sky.file || render_scene->finishes.any_glow)
        return;
    Occluders around = {.scene = scene, .target = home->position, .range = INFINITY};
    occluders_add_obstacles(&around, render_scene->model, frame, home->distance / 2);
    if (!around.obstacle_count || !occluders_is_indoors(&around, home->world_up))
        return;
    // Above and to the left of the camera, and a little ahead, clear of the walls.
    Vec3 way = vec3_unit(vec3_add(vec3_sub(home->world_up, home->right), home->forward));
    double room = 0.6 * occluders_clearance(&around, way, home->distance);
    Light bulb = {LIGHT_POINT, .position = vec3_add_scaled(home->position, way, room),
                  .color = {1, 0.97, 0.92}, .intensity = 0.7 * home->distance * home->distance,
                  .radius = 0.2 * room};
    ARRAY_PUSH(*lamps, lamp_of(scene, &bulb, home->world_up, camera));
}
