#include "render/scene/studio.h"

#include "render/base/color.h"

#define DEFAULT_COLOR (0xf7 / 255.0) // sRGB

// Of white. It is shown brighter than that: so little bounced light keeps shadows and colours deep.
#define PAPER_ALBEDO 0.55

// Irradiance is given as the linear value of a white matte surface, like a light's intensity.
#define AMBIENT 0.22
#define MIN_DIMMER 0.3

// Phong mode has no tone curve to hold its highlights, and no light from the floor.
#define PHONG_DIMMER 0.72
#define PHONG_AMBIENT 0.42

// A plane that faces up by less than this cosine is a wall.
#define MIN_FLOOR_COSINE 0.1

// The floor starts to fade, and is half gone, at these multiples of the camera's distance.
#define FADE_START 1.5
#define FADE_HALF 4

// In degrees. The azimuth is from the camera, toward its right. On the floor, their tints cancel.
static const struct {
    double azimuth, elevation, width, height;
    Vec3 irradiance;
} SOFT_BOXES[] = {
    {-58, 48, 36, 28, {1.12, 1.1055, 1.08}}, // key
    {62, 27, 44, 38, {0.21, 0.22, 0.24}},    // fill
    {152, 40, 56, 18, {0.29, 0.30, 0.315}},  // rim
};

static Vec3 nominal_up(const Scene *scene) {
    Vec3 gravity = scene->physics.gravity;
    return vec3_normalize(scene->trajectory || vec3_is_zero(gravity) ? scene->camera.up
                                                                     : vec3_negate(gravity));
}

// Zero if there is no floor.
static Vec3 floor_normal(const Scene *scene) {
    Vec3 up = nominal_up(scene), best = vec3_splat(0);
    for (const BodyDesc *desc = scene->body_descs.items;
         desc < scene->body_descs.items + scene->body_descs.count; desc++) {
        if (desc->shape != SHAPE_PLANE || desc->choice.material->opacity == 0)
            continue;
        Vec3 normal = quat_rotate(body_desc_pose(desc).orientation, PLANE_NORMAL);
        if (vec3_dot(normal, up) > scalar_max(vec3_dot(best, up), MIN_FLOOR_COSINE))
            best = normal;
    }
    return best;
}

Vec3 studio_up(const Scene *scene) {
    Vec3 normal = floor_normal(scene);
    return vec3_is_zero(normal) ? nominal_up(scene) : normal;
}

bool studio_needs_floor(const Scene *scene) {
    return scene_has_studio(scene) && vec3_is_zero(floor_normal(scene));
}

static Vec3 backdrop_color(const Scene *scene) {
    return linear_from_srgb(vec3_or(scene->sky.color, vec3_splat(DEFAULT_COLOR)));
}

Material studio_paper(const Scene *scene) {
    return (Material){.color = srgb_from_linear(vec3_scale(backdrop_color(scene), PAPER_ALBEDO)),
                      .shininess = NAN,
                      .roughness = 1,
                      .ior = 1.5,
                      .opacity = 1};
}

// The directions are the camera's right, up, and toward the camera, with the floor level.
static Mat3 set_axes(const Scene *scene, const View *home_view) {
    Vec3 up = studio_up(scene), right = vec3_reject(home_view->right, up);
    right = vec3_length(right) > 1e-6 ? vec3_normalize(right) : vec3_perpendicular(up);
    right = quat_rotate(quat_from_turns(up, scene->sky.rotation / 360), right);
    return (Mat3){{right, up, vec3_cross(right, up)}};
}

static double tan_half(double degrees) {
    SinCos half = scalar_sin_cos_turns(degrees / 720);
    return half.sin / half.cos;
}

static RenderLight soft_box(const Scene *scene, const Mat3 *axes, size_t index, double dimmer) {
    SinCos azimuth = scalar_sin_cos_turns(SOFT_BOXES[index].azimuth / 360),
           elevation = scalar_sin_cos_turns(SOFT_BOXES[index].elevation / 360);
    Vec3 direction = mat3_apply(
             axes, (Vec3){azimuth.sin * elevation.cos, elevation.sin, azimuth.cos * elevation.cos}),
         across = mat3_apply(axes, (Vec3){azimuth.cos, 0, -azimuth.sin});
    RenderLight light = light_soft_box(
        direction, vec3_scale(across, tan_half(SOFT_BOXES[index].width)),
        vec3_scale(vec3_cross(direction, across), tan_half(SOFT_BOXES[index].height)));
    bool is_phong = scene->render.mode == MODE_PHONG;
    light.color =
        float3_from(apply_exposure(scene, vec3_scale(SOFT_BOXES[index].irradiance,
                                                     is_phong ? PHONG_DIMMER * dimmer : dimmer)));
    // Without a denoiser, the faint shadows of the other two would be mostly noise.
    light.casts_no_shadow = is_phong && index > 0;
    return light;
}

// On a level surface.
static Vec3 irradiance_at(const RenderLight *light, Vec3 point, Vec3 up) {
    Vec3 offset = vec3_from(light->position);
    if (light->kind != LIGHT_SUN)
        offset = vec3_sub(offset, point);
    Vec3 direction = vec3_normalize(offset);
    double share =
        scalar_max(vec3_dot(direction, up), 0) / scalar_max(vec3_dot(offset, offset), 1e-18);
    if (light->kind == LIGHT_AREA)
        share *= scalar_max(-vec3_dot(direction, vec3_from(light->normal)), 0);
    return vec3_scale(vec3_from(light->color), light_may_reach(light, point, 0) ? share : 0);
}

// The least over the look-at point and four around it, so that a narrow spot counts for nothing.
static double irradiance_on_set(const RenderLights *lights, const Mat3 *axes, const View *home_view,
                                Vec3 camera) {
    Vec3 centre = vec3_add_scaled(vec3_sub(home_view->position, camera), home_view->forward,
                                  home_view->distance);
    double reach = home_view->distance * home_view->half_height, least = INFINITY;
    for (int i = 0; i < 4; i++) {
        Vec3 point = vec3_add_scaled(centre, axes->column[i & 2], i & 1 ? reach : -reach),
             sum = vec3_splat(0);
        for (size_t k = 0; k < lights->count; k++)
            sum = vec3_add(sum, irradiance_at(&lights->items[k], point, axes->column[1]));
        least = scalar_min(least, vec3_max_component(sum));
    }
    return least;
}

// Of the soft boxes at full strength.
static double nominal_irradiance(const Scene *scene, const Mat3 *axes) {
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(SOFT_BOXES); i++) {
        RenderLight light = soft_box(scene, axes, i, 1);
        sum += irradiance_at(&light, vec3_splat(0), axes->column[1]).y;
    }
    return sum;
}

void studio_add_lights(RenderLights *lights, const Scene *scene, const View *home_view,
                       Vec3 camera) {
    Mat3 axes = set_axes(scene, home_view);
    double own = irradiance_on_set(lights, &axes, home_view, camera);
    double dimmer = number_or(scene->sky.intensity, 1) *
                    scalar_max(1 - own / nominal_irradiance(scene, &axes), MIN_DIMMER);
    for (size_t i = 0; dimmer > 0 && i < COUNT_OF(SOFT_BOXES); i++)
        ARRAY_PUSH(*lights, soft_box(scene, &axes, i, dimmer));
}

// The tone curve would turn white paper grey, so a pale backdrop is shown brighter, as if it had
// lights of its own.
static double tone_boost(const Scene *scene, Vec3 color) {
    double peak = vec3_max_component(color);
    return render_is_filmic(&scene->render) ? 1 + 0.8 * peak * peak * peak : 1;
}

// Far from the image's centre. A pale backdrop keeps more, or it would look dirty.
static double edge_share(const Scene *scene, Vec3 color) {
    return 0.25 +
           (render_is_filmic(&scene->render) ? 0.25 : 0.45) * sqrt(vec3_max_component(color));
}

void studio_set_environment(Environment *environment, const Scene *scene, const View *home_view) {
    Mat3 axes = set_axes(scene, home_view);
    Vec3 color = backdrop_color(scene), up = axes.column[1];
    double exposure = apply_exposure(scene, vec3_splat(1)).x,
           intensity = number_or(scene->sky.intensity, 1);
    double ambient = exposure * (scene->render.mode == MODE_PHONG ? PHONG_AMBIENT : AMBIENT);
    RenderLights lights = {0};
    lights_build(&lights, scene, home_view, home_view->position);
    Vec3 far = vec3_splat(intensity * ambient); // the floor's irradiance, beyond any lamp's reach
    for (size_t i = 0; i < lights.count; i++)
        if (lights.items[i].kind == LIGHT_SUN)
            far = vec3_add(far, irradiance_at(&lights.items[i], vec3_splat(0), up));
    // Brighter lights must not bleach the backdrop, but dimmer ones darken it.
    double lit = scalar_max(intensity * ambient +
                                irradiance_on_set(&lights, &axes, home_view, home_view->position),
                            ambient + nominal_irradiance(scene, &axes));
    free(lights.items);
    double gain = tone_boost(scene, color) * exposure / (PAPER_ALBEDO * lit);
    Vec3 paper = vec3_mul(far, vec3_scale(color, PAPER_ALBEDO));
    if (scene->sky.keep_planes) { // which must not be brightened
        paper = vec3_scale(paper, gain);
        gain = 1;
    }
    Float3 fill = float3_from(vec3_splat(intensity * ambient));
    environment->light = (SkyGradient){.uniform = true, .horizon = fill};
    environment->ambient = fill;
    environment->up = float3_from(up);
    environment->has_backdrop = environment->is_studio = true;
    environment->backdrop = (SkyGradient){
        .horizon = float3_from(paper),
        .zenith = float3_from(vec3_splat(0.12 * intensity * ambient)),
        .aureole = float3_from(vec3_splat(2.3 * intensity * ambient)),
        .sun_direction = float3_from(vec3_normalize(mat3_apply(&axes, (Vec3){-0.45, 0.75, 0.6})))};
    environment->centre_gain = (float)gain;
    environment->edge_gain = (float)(gain * edge_share(scene, color));
}

Fog studio_fog(const Environment *environment, const View *view) {
    double distance =
        scalar_max(view->distance, view->orthographic ? 2 * view->distance * view->half_height : 0);
    double corner = view->half_width * view->half_width + view->half_height * view->half_height;
    Vec3 up = vec3_from(environment->up);
    double top = vec3_dot(view->forward, up);
    if (!view->orthographic)
        top += (fabs(vec3_dot(view->up, up)) * view->half_height +
                fabs(vec3_dot(view->right, up)) * view->half_width) /
               sqrt(1 + view->half_height * view->half_height);
    return (Fog){(float)(FADE_START * distance),
                 (float)(1 / ((FADE_HALF - FADE_START) * distance)),
                 {float3_from(view->forward), (float)((1.6 + 1.2 * corner) / corner),
                  environment->centre_gain, environment->edge_gain, (float)scalar_max(top, 0)},
                 true};
}
