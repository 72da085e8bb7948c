// Resolves a scene's `sky` into an Environment, and chooses the default fog.
#include "render/scene/environment.h"

#include "render/base/color.h"
#include "render/scene/studio.h"

// Daylight's default fog half hides a plane at these multiples of the camera's distance or of its
// height, whichever is farther. The first fraction of that is clear, so that no fog shows indoors.
#define FOG_BY_DISTANCE 10
#define FOG_BY_HEIGHT 25
#define FOG_START_FRACTION 0.3

#define DAYLIGHT_CLOUDS 0.4

static SkyKind sky_kind(const Scene *scene) {
    const Sky *sky = &scene->sky;
    if (sky->type != SKY_UNSET)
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

static SkyGradient gradient_of(const Sky *sky, Vec3 tint) {
    Vec3 horizon = vec3_or(sky->horizon, (Vec3){0.89, 0.93, 0.96});
    return (SkyGradient){
        .horizon = tinted(linear_from_srgb(horizon), tint),
        .zenith = tinted(linear_from_srgb(vec3_or(sky->zenith, (Vec3){0.36, 0.58, 0.87})), tint),
        .ground = tinted(linear_from_srgb(vec3_or(sky->ground, horizon)), tint),
    };
}

// Straight up if there is no sun.
static Vec3 first_sun_direction(const Scene *scene, const View *home_view) {
    RenderLights lights = {0};
    lights_build(&lights, scene, home_view, vec3_splat(0));
    Vec3 direction = home_view->world_up;
    for (size_t i = lights.count; i-- > 0;)
        if (lights.items[i].kind == LIGHT_SUN)
            direction = vec3_from(lights.items[i].position);
    free(lights.items);
    return direction;
}

// A clear sky, chosen by eye. It dims and warms as the sun sinks below about 25 degrees.
static SkyGradient daylight(Vec3 sun_direction, Vec3 up, Vec3 tint) {
    double height = scalar_clamp(vec3_dot(sun_direction, up) / 0.42, 0, 1);
    double day = height * (2 - height);
    Vec3 horizon = vec3_lerp((Vec3){0.50, 0.36, 0.33}, (Vec3){0.78, 0.92, 1.12}, day);
    return (SkyGradient){
        .horizon = tinted(horizon, tint),
        .zenith = tinted(vec3_lerp((Vec3){0.06, 0.10, 0.24}, (Vec3){0.12, 0.26, 0.6}, day), tint),
        .ground = tinted(vec3_mul(horizon, (Vec3){0.45, 0.38, 0.32}), tint),
        .aureole = tinted(vec3_lerp((Vec3){1.3, 0.55, 0.14}, (Vec3){0.42, 0.38, 0.30}, day), tint),
        .sun_direction = float3_from(sun_direction),
    };
}

static void set_axes(Environment *environment, Vec3 up, double degrees) {
    Vec3 front =
        vec3_normalize(vec3_reject(fabs(up.z) < 0.9 ? (Vec3){0, 0, -1} : (Vec3){0, 1, 0}, up));
    front = quat_rotate(quat_from_turns(up, degrees / 360), front);
    environment->up = float3_from(up);
    environment->front = float3_from(front);
    environment->right = float3_from(vec3_cross(front, up));
}

static void set_backdrop(Environment *environment, const Scene *scene) {
    const Backdrop *backdrop = scene->sky.backdrop;
    Float3 horizon = float3_from(apply_exposure(scene, linear_from_srgb(backdrop->horizon)));
    environment->has_backdrop = true;
    environment->backdrop = (SkyGradient){
        .horizon = horizon,
        .zenith = float3_from(apply_exposure(scene, linear_from_srgb(backdrop->zenith))),
        .ground = horizon};
}

void environment_build(Environment *environment, const Scene *scene, const Assets *assets,
                       const View *home_view) {
    const Sky *sky = &scene->sky;
    SkyKind kind = sky_kind(scene);
    Vec3 tint = kind == SKY_UNIFORM ? radiance_from_srgb(vec3_or(sky->color, (Vec3){0.89, 0.94, 1}),
                                                         number_or(sky->intensity, 0.45))
                                    : radiance_from_srgb(vec3_or(sky->color, vec3_splat(1)),
                                                         number_or(sky->intensity, 1));
    tint = apply_exposure(scene, tint);
    SkyGradient *gradient = &environment->light;
    *environment = (Environment){.light = {.uniform = true, .horizon = float3_from(tint)},
                                 .ambient = float3_from(tint)};
    set_axes(environment, home_view->world_up, sky->rotation);
    if (kind == SKY_STUDIO) {
        studio_set_environment(environment, scene, home_view);
    } else if (kind == SKY_MAP) {
        environment->map =
            environment_map_build(assets_find(assets, sky->file), scene->render.mode == MODE_PATH);
        environment->ambient = tinted(environment->map.mean, tint);
    } else if (kind != SKY_UNIFORM) {
        *gradient = kind == SKY_GRADIENT ? gradient_of(sky, tint)
                                         : daylight(first_sun_direction(scene, home_view),
                                                    home_view->world_up, tint);
        // The mean over the upper hemisphere.
        environment->ambient =
            float3_from(vec3_lerp(vec3_from(gradient->zenith), vec3_from(gradient->horizon), 0.2));
    }
    if (kind == SKY_DAYLIGHT) {
        environment->clouds = (float)number_or(sky->clouds, DAYLIGHT_CLOUDS);
        environment->cloud_color = float3_from(vec3_add_scaled(
            vec3_scale(vec3_from(gradient->horizon), 0.8), vec3_from(gradient->aureole), 1.1));
    }
    if (sky->backdrop)
        set_backdrop(environment, scene);
    double fog_distance = number_or(sky->haze, sky->backdrop ? sky->backdrop->haze : NAN);
    environment->fog_distance = number_or(fog_distance, 0);
    environment->has_default_fog = kind == SKY_DAYLIGHT && isnan(fog_distance) && !sky->backdrop;
}

Fog fog_for_frame(const Environment *environment, const Scene *scene, const View *home_view,
                  const View *view) {
    if (environment->is_studio)
        return studio_fog(environment, view);
    if (!environment->has_default_fog)
        return (Fog){.density = environment->fog_distance > 0
                                    ? (float)(1 / scalar_max(environment->fog_distance, 1e-9))
                                    : 0};
    double distance =
        FOG_BY_DISTANCE * scalar_max(home_view->distance, view_of_setting(home_view)->distance);
    for (const BodyDesc *desc = scene->body_descs.items;
         desc < scene->body_descs.items + scene->body_descs.count; desc++)
        if (desc->shape == SHAPE_PLANE)
            distance = scalar_max(
                distance,
                FOG_BY_HEIGHT * fabs(pose_body_from_world(body_desc_pose(desc), view->position).y));
    return (Fog){(float)(FOG_START_FRACTION * distance),
                 (float)(1 / ((1 - FOG_START_FRACTION) * distance)), .planes_only = true};
}

void environment_free(Environment *environment) { environment_map_free(&environment->map); }
