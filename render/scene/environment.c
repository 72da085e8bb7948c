#include "render/scene/environment.h"

#include "render/scene/color.h"
#include "render/scene/lights.h"

// Daylight's haze half hides a plane at these multiples of the camera's distance or of its height,
// whichever is farther. The first part of that is quite clear, so that none shows indoors.
#define HAZE_BY_DISTANCE 10
#define HAZE_BY_HEIGHT 25
#define CLEAR_SHARE 0.3

#define DAYLIGHT_CLOUDS 0.4

static SkyKind kind_of(const Scene *scene) {
    const Sky *sky = &scene->sky;
    if (sky->type != SKY_LEFT_OUT)
        return sky->type;
    if (sky->file)
        return SKY_MAP;
    if (!isnan(sky->clouds))
        return SKY_DAYLIGHT;
    if (vec3_is_given(sky->horizon) || vec3_is_given(sky->zenith) || vec3_is_given(sky->ground))
        return SKY_GRADIENT;
    bool is_described = vec3_is_given(sky->color) || !isnan(sky->intensity) || sky->backdrop;
    return scene->render.mode == MODE_PATH && !is_described ? SKY_DAYLIGHT : SKY_UNIFORM;
}

static Float3 tinted(Vec3 linear, Vec3 tint) { return float3_from(vec3_mul(linear, tint)); }

static Gradient gradient_of(const Sky *sky, Vec3 tint) {
    Vec3 horizon = vec3_or(sky->horizon, (Vec3){0.89, 0.93, 0.96});
    return (Gradient){
        .horizon = tinted(linear_from_srgb(horizon), tint),
        .zenith = tinted(linear_from_srgb(vec3_or(sky->zenith, (Vec3){0.36, 0.58, 0.87})), tint),
        .ground = tinted(linear_from_srgb(vec3_or(sky->ground, horizon)), tint),
    };
}

// Straight up if there is no sun.
static Vec3 toward_first_sun(const Scene *scene, const View *home) {
    Lamps lamps = {0};
    lamps_set(&lamps, scene, home, vec3_all(0));
    Vec3 toward = home->world_up;
    for (size_t i = lamps.count; i-- > 0;)
        if (lamps.items[i].kind == LIGHT_SUN)
            toward = vec3_from(lamps.items[i].place);
    free(lamps.items);
    return toward;
}

// A clear sky, chosen by eye. It dims and warms as the sun sinks below about 25 degrees.
static Gradient daylight(Vec3 toward_sun, Vec3 up, Vec3 tint) {
    double height = scalar_clamp(vec3_dot(toward_sun, up) / 0.42, 0, 1);
    double day = height * (2 - height);
    Vec3 horizon = vec3_lerp((Vec3){0.50, 0.36, 0.33}, (Vec3){0.78, 0.92, 1.12}, day);
    return (Gradient){
        .horizon = tinted(horizon, tint),
        .zenith = tinted(vec3_lerp((Vec3){0.06, 0.10, 0.24}, (Vec3){0.12, 0.26, 0.6}, day), tint),
        .ground = tinted(vec3_mul(horizon, (Vec3){0.45, 0.38, 0.32}), tint),
        .aureole = tinted(vec3_lerp((Vec3){1.3, 0.55, 0.14}, (Vec3){0.42, 0.38, 0.30}, day), tint),
        .toward_sun = float3_from(toward_sun),
    };
}

static void set_axes(Heavens *heavens, Vec3 up, double degrees) {
    Vec3 front = vec3_unit(vec3_across(fabs(up.z) < 0.9 ? (Vec3){0, 0, -1} : (Vec3){0, 1, 0}, up));
    front = quat_rotate(quat_from_turns(up, degrees / 360), front);
    heavens->up = float3_from(up);
    heavens->front = float3_from(front);
    heavens->right = float3_from(vec3_cross(front, up));
}

static void set_backdrop(Heavens *heavens, const Scene *scene) {
    const Backdrop *backdrop = scene->sky.backdrop;
    Float3 horizon = float3_from(exposed(scene, linear_from_srgb(backdrop->horizon)));
    heavens->has_backdrop = true;
    heavens->backdrop =
        (Gradient){.horizon = horizon,
                   .zenith = float3_from(exposed(scene, linear_from_srgb(backdrop->zenith))),
                   .ground = horizon};
}

void heavens_make(Heavens *heavens, const Scene *scene, const Assets *assets, const View *home) {
    const Sky *sky = &scene->sky;
    SkyKind kind = kind_of(scene);
    Vec3 tint = kind == SKY_UNIFORM
                    ? radiance_of(vec3_or(sky->color, (Vec3){0.89, 0.94, 1}),
                                  number_or(sky->intensity, 0.45))
                    : radiance_of(vec3_or(sky->color, vec3_all(1)), number_or(sky->intensity, 1));
    tint = exposed(scene, tint);
    Gradient *light = &heavens->light;
    *heavens = (Heavens){.light = {.uniform = true, .horizon = float3_from(tint)},
                         .ambient = float3_from(tint)};
    set_axes(heavens, home->world_up, sky->rotation);
    if (kind == SKY_MAP) {
        heavens->map =
            sky_map_make(assets_find(assets, sky->file), scene->render.mode == MODE_PATH);
        heavens->ambient = tinted(heavens->map.mean, tint);
    } else if (kind != SKY_UNIFORM) {
        *light = kind == SKY_GRADIENT
                     ? gradient_of(sky, tint)
                     : daylight(toward_first_sun(scene, home), home->world_up, tint);
        // The mean over the upper half.
        heavens->ambient =
            float3_from(vec3_lerp(vec3_from(light->zenith), vec3_from(light->horizon), 0.2));
    }
    if (kind == SKY_DAYLIGHT) {
        heavens->clouds = (float)number_or(sky->clouds, DAYLIGHT_CLOUDS);
        heavens->cloud_color = float3_from(vec3_add_scaled(
            vec3_scale(vec3_from(light->horizon), 0.8), vec3_from(light->aureole), 1.1));
    }
    if (sky->backdrop)
        set_backdrop(heavens, scene);
    double haze = number_or(sky->haze, sky->backdrop ? sky->backdrop->haze : NAN);
    heavens->haze = number_or(haze, 0);
    heavens->softens_horizon = kind == SKY_DAYLIGHT && isnan(haze) && !sky->backdrop;
}

Haze haze_for(const Heavens *heavens, const Scene *scene, const View *home, Vec3 camera) {
    if (!heavens->softens_horizon)
        return (Haze){.per_metre =
                          heavens->haze > 0 ? (float)(1 / scalar_max(heavens->haze, 1e-9)) : 0};
    double distance = HAZE_BY_DISTANCE * home->distance;
    for (const BodyDesc *entry = scene->entries.items;
         entry < scene->entries.items + scene->entries.count; entry++)
        if (entry->shape == SHAPE_PLANE)
            distance = scalar_max(
                distance, HAZE_BY_HEIGHT * fabs(pose_body_from_world(entry_pose(entry), camera).y));
    return (Haze){(float)(CLEAR_SHARE * distance), (float)(1 / ((1 - CLEAR_SHARE) * distance)),
                  true};
}

void heavens_free(Heavens *heavens) { sky_map_free(&heavens->map); }
