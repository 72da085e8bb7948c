#include "render/lighting.h"

static double decode_channel(double value) {
    return value <= 0.04045 ? value / 12.92 : scalar_pow((value + 0.055) / 1.055, 2.4);
}

Vec3 linear_from_srgb(Vec3 color) {
    return (Vec3){decode_channel(color.x), decode_channel(color.y), decode_channel(color.z)};
}

static Float3 radiance(Vec3 color, double intensity) {
    return float3_from(vec3_scale(linear_from_srgb(color), intensity));
}

static void add_light(Stage *stage, Light light, bool is_default, const View *view) {
    Vec3 toward = light.type == LIGHT_SUN
                      ? vec3_negate(vec3_unit(vec3_or(light.direction, (Vec3){-1, -2, -1})))
                      : vec3_sub(light.position, view->position);
    ARRAY_PUSH(stage->lights, (StageLight){light.type, float3_from(toward),
                                           radiance(light.color, light.intensity), is_default});
}

// The direction is to the right, up and away, as the camera stands.
static void add_sun_for_view(Stage *stage, const View *view, Vec3 travel, Vec3 color,
                             double intensity) {
    Mat3 axes = {{view->right, view->world_up, vec3_cross(view->world_up, view->right)}};
    Light sun = {.direction = mat3_apply(&axes, travel), .color = color, .intensity = intensity};
    add_light(stage, sun, true, view);
}

void lighting_set(Stage *stage, const Scene *scene, const View *view) {
    stage->lights.count = 0;
    for (size_t i = 0; i < scene->lights.count; i++)
        add_light(stage, scene->lights.items[i], false, view);
    if (!scene->lights.items) {
        add_sun_for_view(stage, view, (Vec3){0.6, -1, 0.55}, (Vec3){1, 0.95, 0.86}, 0.75);
        add_sun_for_view(stage, view, (Vec3){-0.8, -0.45, 0.6}, (Vec3){0.92, 0.95, 1}, 0.15);
    }

    StageSettings *settings = &stage->settings;
    const Backdrop *backdrop = scene->sky.backdrop;
    settings->sky = radiance(vec3_or(scene->sky.color, (Vec3){0.89, 0.94, 1}),
                             number_or(scene->sky.intensity, 0.45));
    settings->has_backdrop = backdrop;
    if (backdrop) {
        settings->up = float3_from(view->world_up);
        settings->horizon = radiance(backdrop->horizon, 1);
        settings->zenith = radiance(backdrop->zenith, 1);
        settings->haze_per_metre = isnan(backdrop->haze) ? 0 : (float)(1 / backdrop->haze);
    }
}
