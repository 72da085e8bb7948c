#include "tools/view/state/state_camera.h"

#include "scene/fields/fields_write.h"
#include "scene/schema/schema.h"

#include <stdio.h>

// Numbers are rounded for people to read, by far less than a pixel.
enum { POSE_DIGITS = 6, APERTURE_DIGITS = 2 };

// A lens that is added blurs the far distance by about a twentieth of the picture's height.
#define APERTURE_PER_VIEW_HEIGHT 0.04

// To so many significant digits of `scale`.
static double round_like(double number, double scale, int digits) {
    char text[128]; // a view spans up to 60 powers of ten
    int decimals = digits - 1 - (int)floor(log10(scale));
    snprintf(text, sizeof text, "%.*f", decimals > 0 ? decimals : 0, number);
    return strtod(text, NULL) + 0.0; // turns -0 into 0
}

static Vec3 round_vector(Vec3 v, double scale) {
    return (Vec3){round_like(v.x, scale, POSE_DIGITS), round_like(v.y, scale, POSE_DIGITS),
                  round_like(v.z, scale, POSE_DIGITS)};
}

static void remove_key(cJSON *object, const char *key) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

static void set_key(cJSON *object, const char *key, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

static cJSON *scene_camera_json(const RunDesc *desc) {
    static const Field field = {"camera", offsetof(Scene, camera), FIELD_SECTION,
                                .table = &CAMERA_TABLE};
    FieldWriter writer = {&desc->assets, .values_left = INT32_MAX};
    cJSON *json = field_to_json(&writer, &field, &desc->scene, SCENE_TABLE.defaults);
    if (desc->scene.camera.projection == PROJECTION_PERSPECTIVE)
        remove_key(json, "projection");
    return json;
}

static const StatePose *first_pose(const ViewState *state) {
    return state->path.count ? state->path.items : state->camera;
}

static Vec3 up_of(const StatePose *pose, const Camera *camera) {
    if (!vec3_is_given(pose->up) ||
        vec3_distance(vec3_normalize(pose->up), vec3_normalize(camera->up)) < 1e-6)
        return camera->up;
    return round_vector(vec3_normalize(pose->up), 1);
}

Vec3 state_camera_up(const ViewState *state, const Camera *scene_camera) {
    return first_pose(state) && state->path.count < 2 ? up_of(first_pose(state), scene_camera)
                                                      : scene_camera->up;
}

static bool is_orthographic(const ViewState *state, const Camera *camera) {
    int given = first_pose(state) ? first_pose(state)->projection : STATE_UNSET;
    return (given == STATE_UNSET ? (int)camera->projection : given) == PROJECTION_ORTHOGRAPHIC;
}

// Of the picture, at the point that is looked at. It is NaN if the camera is automatic.
static double view_height(const StatePose *pose, const Camera *camera, bool orthographic) {
    double given = pose->height > 0 ? pose->height : camera->height;
    return orthographic && given > 0 ? given
                                     : 2 * vec3_distance(pose->position, pose->look_at) *
                                           tan(number_or(pose->fov, camera->fov) * PI / 360);
}

static void add_pose(cJSON *object, const StatePose *pose, const Camera *camera,
                     bool orthographic) {
    double height = view_height(pose, camera, orthographic),
           zoom = orthographic ? height : number_or(pose->fov, camera->fov),
           scale = scalar_min(height, vec3_distance(pose->position, pose->look_at));
    set_key(object, "position", json_vector(round_vector(pose->position, scale)));
    set_key(object, "look_at", json_vector(round_vector(pose->look_at, scale)));
    set_key(object, orthographic ? "view_height" : "fov",
            cJSON_CreateNumber(round_like(zoom, zoom, POSE_DIGITS)));
}

// A camera that follows a body keeps only each key's offset from it.
static void add_path(cJSON *json, const ViewState *state, const Camera *camera) {
    bool rolls = false;
    for (size_t i = 0; i < state->path.count; i++)
        rolls |= vec3_distance(up_of(&state->path.items[i], camera), camera->up) != 0;
    cJSON *path = cJSON_AddArrayToObject(json, "path");
    for (size_t i = 0; i < state->path.count; i++) {
        StatePose pose = state->path.items[i];
        if (state->follow) {
            Vec3 offset = vec3_sub(pose.position, pose.look_at);
            pose.look_at = state->path.items->look_at;
            pose.position = vec3_add(pose.look_at, offset);
        }
        cJSON *key = json_append_object(path);
        cJSON_AddNumberToObject(key, "time", pose.time);
        add_pose(key, &pose, camera, is_orthographic(state, camera));
        if (rolls)
            set_key(key, "up", json_vector(up_of(&pose, camera)));
        if (state->follow)
            set_key(json, "look_at", cJSON_DetachItemFromObjectCaseSensitive(key, "look_at"));
    }
}

// Only the lens is left of the scene's camera.
static void replace_pose(cJSON *json, const ViewState *state, const Camera *camera) {
    static const char *const replaced[] = {"projection",  "position", "look_at", "fov",
                                           "view_height", "path",     "orbit",   "orbit_speed",
                                           "follow",      "travel"};
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        remove_key(json, replaced[i]);
    if (is_orthographic(state, camera))
        json_add_string(json, "projection", "orthographic");
    if (state->path.count > 1)
        add_path(json, state, camera);
    else if (first_pose(state))
        add_pose(json, first_pose(state), camera, is_orthographic(state, camera));
    if (state->path.count < 2)
        remove_key(json, "ease");
    if (!state->follow) {
        remove_key(json, "smoothing");
        return;
    }
    json_add_string(json, "follow", state->follow);
    if (first_pose(state))
        cJSON_AddTrueToObject(json, "travel");
}

// With an automatic camera, only the focus gives a scale.
static double default_aperture(const ViewState *state, const RunDesc *desc) {
    const Camera *camera = &desc->scene.camera;
    StatePose own = {0, camera->position, camera->look_at, .fov = NAN, .height = NAN};
    double height = view_height(first_pose(state) ? first_pose(state) : &own, camera,
                                is_orthographic(state, camera));
    for (size_t id = 0; isnan(height) && state->focus.name && id < desc->model.bodies.count; id++)
        if (strcmp(desc->model.bodies.items[id].name, state->focus.name) == 0)
            height = 10 * shape_bounding_radius(desc->model.bodies.items[id].shape);
    if (!(height > 0 && isfinite(height)))
        height = state->focus.name ? 1 : state->focus.number;
    double aperture = APERTURE_PER_VIEW_HEIGHT * height;
    return round_like(aperture, aperture, APERTURE_DIGITS);
}

cJSON *state_camera_json(const ViewState *state, const RunDesc *desc) {
    const Camera *camera = &desc->scene.camera;
    cJSON *json = scene_camera_json(desc), *key;
    if (state && (first_pose(state) || state->follow))
        replace_pose(json, state, camera);
    set_key(json, "up", json_vector(state ? state_camera_up(state, camera) : camera->up));
    bool has_lens = camera->aperture > 0 || camera->f_stop > 0,
         focuses = state && state->focus.given;
    if (has_lens && !focuses)
        return json;
    remove_key(json, "focus");
    cJSON_ArrayForEach(key, cJSON_GetObjectItemCaseSensitive(json, "path"))
        remove_key(key, "focus");
    if (focuses && !has_lens)
        set_key(json, "aperture", cJSON_CreateNumber(default_aperture(state, desc)));
    if (focuses)
        set_key(json, "focus",
                state->focus.name ? cJSON_CreateString(state->focus.name)
                                  : cJSON_CreateNumber(state->focus.number));
    return json;
}

cJSON *state_camera_pose_json(CameraPose pose, bool is_orthographic) {
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "projection", is_orthographic ? "orthographic" : "perspective");
    set_key(json, "position", json_vector(pose.position));
    set_key(json, "look_at", json_vector(pose.look_at));
    set_key(json, "up", json_vector(pose.up));
    cJSON_AddNumberToObject(json, "fov", pose.fov);
    cJSON_AddNumberToObject(json, "view_height", pose.height);
    return json;
}

bool state_camera_read(const cJSON *json, Camera *camera, Arena *arena, Error *error) {
    JsonLocation root = {.node = json, .key = "camera"};
    return fields_read(&CAMERA_TABLE, &root, camera, arena, error);
}
