// Converts a scene's lights for the kernels, and supplies the default lighting.
#include "render/scene/lights.h"

#include "render/base/color.h"
#include "render/scene/occluders.h"
#include "render/scene/studio.h"

// A narrower sun is lost in the rounding of directions, so it counts as a delta light.
#define MIN_SUN_SIZE 1e-9

#define SPOT_ANGLE 45

// 1 - cos(half of the angle), which is in degrees.
static double cone_size(double angle) {
    double sine = scalar_sin_cos_turns(angle / 1440).sin;
    return 2 * sine * sine;
}

static Vec3 aim_of(const Light *desc, Vec3 up) {
    return vec3_normalize(vec3_is_given(desc->look_at) ? vec3_sub(desc->look_at, desc->position)
                                                       : vec3_or(desc->direction, vec3_negate(up)));
}

static void set_spot_light(RenderLight *light, const Light *desc, Vec3 up) {
    double angle = number_or(desc->angle, SPOT_ANGLE);
    light->kind = LIGHT_POINT;
    light->normal = float3_from(aim_of(desc, up));
    light->cone_inner = (float)(2 * cone_size(angle * (1 - desc->softness)));
    light->cone_outer = (float)(2 * cone_size(angle));
}

static double angle_of_chord(double squared) {
    return 2 * scalar_atan2(sqrt(squared), sqrt(4 - squared));
}

ConeAngles light_cone_angles(const RenderLight *light) {
    return (ConeAngles){angle_of_chord(light->cone_inner), angle_of_chord(light->cone_outer)};
}

bool light_may_reach(const RenderLight *light, Vec3 centre, double radius) {
    if (!light_is_spot(light))
        return true;
    Vec3 offset = vec3_sub(centre, vec3_from(light->position)), axis = vec3_from(light->normal);
    double size = (double)light->cone_outer / 2, sine = sqrt(size * (2 - size));
    return vec3_length(vec3_reject(offset, axis)) * (1 - size) - vec3_dot(offset, axis) * sine <=
           radius + (double)light->size;
}

static void set_area_light(RenderLight *light, const Light *desc, Vec3 up) {
    Vec3 normal = aim_of(desc, up);
    Vec3 right = vec3_cross(normal, up);
    right = vec3_normalize(vec3_length(right) > 1e-9
                               ? right
                               : vec3_reject(vec3_axis(fabs(normal.x) < 0.9 ? 0 : 2), normal));
    light->size = 1;
    light->normal = float3_from(normal);
    light->half_width = float3_from(vec3_scale(right, desc->width / 2));
    light->half_height = float3_from(
        vec3_scale(vec3_cross(right, normal), number_or(desc->height, desc->width) / 2));
}

// 1 in the middle. `offset` is from the centre, over the half side.
static double soft_box_edge(double offset) {
    return scalar_min((1 - offset) / (double)SOFT_BOX_EDGE, 1);
}

RenderLight light_soft_box(Vec3 direction, Vec3 half_width, Vec3 half_height) {
    enum { STEPS = 32 };
    double width = vec3_length(half_width), height = vec3_length(half_height), sum = 0;
    for (int row = 0; row < STEPS; row++) {
        for (int column = 0; column < STEPS; column++) {
            double u = (column + 0.5) / STEPS, v = (row + 0.5) / STEPS,
                   squared = 1 + u * u * width * width + v * v * height * height;
            sum += soft_box_edge(u) * soft_box_edge(v) / (squared * squared);
        }
    }
    return (RenderLight){LIGHT_SUN,
                         float3_from(direction),
                         .size = (float)(1 - 1 / sqrt(1 + width * width + height * height)),
                         .half_width = float3_from(half_width),
                         .half_height = float3_from(half_height),
                         .box_radiance = (float)(PI * STEPS * STEPS / (4 * width * height * sum)),
                         .ignores_planes = true};
}

static RenderLight light_from_desc(const Scene *scene, const Light *desc, Vec3 up, Vec3 camera) {
    RenderLight light = {
        .kind = desc->type,
        .position = float3_from(vec3_sub(desc->position, camera)),
        .color =
            float3_from(apply_exposure(scene, radiance_from_srgb(desc->color, desc->intensity))),
        .size = (float)desc->radius,
    };
    if (desc->type == LIGHT_SUN) {
        double size = cone_size(number_or(desc->angle, 0));
        light.position =
            float3_from(vec3_negate(vec3_normalize(vec3_or(desc->direction, (Vec3){-1, -2, -1}))));
        light.size = size < MIN_SUN_SIZE ? 0 : (float)size;
    } else if (desc->type == LIGHT_AREA) {
        set_area_light(&light, desc, up);
    } else if (desc->type == LIGHT_SPOT) {
        set_spot_light(&light, desc, up);
    }
    return light;
}

// Directions are right, up and away, as seen from the camera. Phong mode has no indirect light, so
// it gets a fill light besides the key light.
static const Light PHONG_SUNS[] = {
    {.direction = {0.6, -1, 0.55}, .color = {1, 0.95, 0.86}, .intensity = 0.75, .angle = 4},
    {.direction = {-0.8, -0.45, 0.6}, .color = {0.92, 0.95, 1}, .intensity = 0.15, .angle = 20},
};
static const Light PATH_SUN = {
    .direction = {0.85, -0.8, 0.42}, .color = {1, 0.945, 0.85}, .intensity = 1.35, .angle = 3};

static void add_default_sun(RenderLights *lights, const Scene *scene, Light sun,
                            const View *home_view) {
    home_view = view_of_setting(home_view);
    Mat3 axes = {
        {home_view->right, home_view->world_up, vec3_cross(home_view->world_up, home_view->right)}};
    sun.direction = mat3_apply(&axes, sun.direction);
    RenderLight light = light_from_desc(scene, &sun, home_view->world_up, vec3_splat(0));
    light.ignores_planes = true;
    ARRAY_PUSH(*lights, light);
}

void lights_build(RenderLights *lights, const Scene *scene, const View *home_view, Vec3 camera) {
    lights->count = 0;
    for (size_t i = 0; i < scene->lights.count; i++)
        ARRAY_PUSH(*lights,
                   light_from_desc(scene, &scene->lights.items[i], home_view->world_up, camera));
    if (scene->sky.type == SKY_STUDIO)
        studio_add_lights(lights, scene, home_view, camera);
    else if (scene->lights.items || scene->sky.file) // a map brings its own sun
        return;
    else if (scene->render.mode == MODE_PATH)
        add_default_sun(lights, scene, PATH_SUN, home_view);
    else
        for (size_t i = 0; i < COUNT_OF(PHONG_SUNS); i++)
            add_default_sun(lights, scene, PHONG_SUNS[i], home_view);
}

void lights_add_map_suns(RenderLights *lights, const Environment *environment) {
    Mat3 axes = {
        {vec3_from(environment->right), vec3_from(environment->up), vec3_from(environment->front)}};
    for (const MapSun *sun = environment->map.suns;
         sun < environment->map.suns + environment->map.sun_count; sun++) {
        Vec3 intensity = vec3_min(vec3_mul(sun->intensity, vec3_from(environment->light.horizon)),
                                  vec3_splat(1e20));
        ARRAY_PUSH(
            *lights,
            (RenderLight){LIGHT_SUN, float3_from(vec3_normalize(mat3_apply(&axes, sun->direction))),
                          float3_from(intensity), (float)scalar_clamp(sun->size, MIN_SUN_SIZE, 1)});
    }
}

void lights_add_indoor_light(RenderLights *lights, const RenderScene *render_scene,
                             const Frame *frame, Vec3 camera) {
    const Scene *scene = render_scene->scene;
    const View *home_view = &render_scene->home_view;
    if (scene->lights.items || scene->sky.file || render_scene->materials.any_lamp)
        return;
    Occluders occluders = {.scene = scene, .target = home_view->position, .range = INFINITY};
    occluders_add_obstacles(&occluders, render_scene->model, frame, home_view->distance / 2);
    if (!occluders.obstacle_count || !occluders_is_indoors(&occluders, home_view->world_up))
        return;
    // Above and to the left of the camera, and a little ahead, clear of the walls.
    Vec3 direction = vec3_normalize(
        vec3_add(vec3_sub(home_view->world_up, home_view->right), home_view->forward));
    double distance = 0.6 * occluders_clearance(&occluders, direction, home_view->distance);
    Light point_light = {
        LIGHT_POINT, .position = vec3_add_scaled(home_view->position, direction, distance),
        .color = {1, 0.97, 0.92}, .intensity = 0.7 * home_view->distance * home_view->distance,
        .radius = 0.2 * distance};
    ARRAY_PUSH(*lights, light_from_desc(scene, &point_light, home_view->world_up, camera));
}
