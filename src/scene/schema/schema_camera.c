// The keys of the camera and of speed ramps.
#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "scene/schema/schema_macros.h"

static bool has_key(const JsonLocation *location, const char *key) {
    return location_of_key(location, key).node;
}

static bool check_not_both(const JsonLocation *location, const char *one, const char *other,
                           Error *error) {
    return !has_key(location, one) || !has_key(location, other) ||
           FAIL_AT(location, error, "give \"%s\" or \"%s\", not both", one, other);
}

// Fails if the key is present but does not apply.
static bool check_applies(const JsonLocation *location, const char *key, bool applies,
                          const char *reason, Error *error) {
    JsonLocation at = location_of_key(location, key);
    return !at.node || applies || FAIL_AT(&at, error, "%s", reason);
}

static bool check_distinct(Vec3 position, Vec3 look_at, const JsonLocation *location,
                           Error *error) {
    return vec3_distance(position, look_at) != 0 ||
           FAIL_AT(location, error, "\"position\" and \"look_at\" are the same point");
}

static bool check_focus(const JsonLocation *location, const JsonLocation *camera, Error *error) {
    return check_applies(location, "focus",
                         has_key(camera, "aperture") || has_key(camera, "f_stop"),
                         "everything is sharp unless the camera has an \"aperture\" or an "
                         "\"f_stop\"",
                         error);
}

static bool check_path_key(const Camera *camera, const JsonLocation *key,
                           const JsonLocation *camera_place, Error *error) {
    bool is_orthographic = camera->projection == PROJECTION_ORTHOGRAPHIC;
    return check_applies(key, "fov", !is_orthographic,
                         "an orthographic camera zooms by \"view_height\"", error) &&
           check_applies(key, "view_height", is_orthographic,
                         "a perspective camera zooms by \"fov\"", error) &&
           check_applies(key, "look_at", !camera->follow.given,
                         "camera.follow aims the camera, so its path cannot", error) &&
           check_focus(key, camera_place, error);
}

static bool check_path(const Camera *camera, const JsonLocation *location, Error *error) {
    JsonLocation path = location_of_key(location, "path");
    if (camera->path.count == 1)
        return FAIL_AT(&path, error,
                       "a path needs two keys or more; to start from the camera's own view, put "
                       "{\"time\": 0} first");
    Vec3 position = camera->position, look_at = camera->look_at, up = camera->up;
    JsonLocation at = {&path, path.node ? path.node->child : NULL, NULL, 0};
    for (; at.node; at.node = at.node->next, at.index++) {
        const CameraKey *key = &camera->path.items[at.index];
        JsonLocation time = location_of_key(&at, "time");
        if (at.index && key->time <= key[-1].time)
            return FAIL_AT(&time, error, "must be later than the key before, at %g s",
                           key[-1].time);
        bool cuts = (key->ease == EASE_UNSET ? camera->ease : key->ease) == EASE_CUT;
        bool flips =
            at.index && !cuts && vec3_dot(vec3_normalize(up), vec3_normalize(key->up)) < -0.999;
        position = vec3_or(key->position, position);
        look_at = vec3_or(key->look_at, look_at);
        up = vec3_or(key->up, up);
        if (!check_distinct(position, look_at, &at, error) ||
            !check_applies(&at, "up", !flips,
                           "this is opposite to the one before; add a key between them, to say "
                           "which way to roll",
                           error) ||
            !check_path_key(camera, &at, location, error))
            return false;
    }
    return true;
}

static bool check_camera(const void *value, const JsonLocation *location, Error *error) {
    const Camera *camera = value;
    const char *no_follow = "this applies only with \"follow\"";
    return check_distinct(camera->position, camera->look_at, location, error) &&
           check_not_both(location, "aperture", "f_stop", error) &&
           check_not_both(location, "orbit", "orbit_speed", error) &&
           check_focus(location, location, error) &&
           check_applies(location, "travel", camera->follow.given, no_follow, error) &&
           check_applies(location, "smoothing", camera->follow.given, no_follow, error) &&
           check_applies(location, "ease", has_key(location, "path"),
                         "this applies only with \"path\"", error) &&
           check_path(camera, location, error);
}

static bool check_event(NumberOrName when, const JsonLocation *location, const char *key,
                        Error *error) {
    if (!when.name || event_from_name(when.name) != EVENT_KINDS)
        return true;
    Suggestion suggestion = {.word = when.name};
    Bytes events = {0};
    for (const char *const *name = EVENT_NAMES; *name; name++) {
        suggestion_offer(&suggestion, *name);
        text_append(&events, "%s%s", events.count ? ", " : "", *name);
    }
    error_set(error, "unknown event \"%s\"; the nearest is \"%s\". The events are: %s", when.name,
              suggestion.nearest, (char *)events.items);
    free(events.items);
    JsonLocation at = location_of_key(location, key);
    location_prefix_error(&at, error);
    return false;
}

static bool is_impact_event(NumberOrName when) {
    return when.name && event_from_name(when.name) != EVENT_REST &&
           event_from_name(when.name) != EVENT_FIRST_BREAK;
}

static bool check_ramp(const void *value, const JsonLocation *location, Error *error) {
    const Ramp *ramp = value;
    return check_event(ramp->at, location, "at", error) &&
           check_event(ramp->until, location, "until", error) &&
           check_not_both(location, "duration", "until", error) &&
           check_applies(
               location, "body", ramp->at.name || ramp->until.name,
               "this says whose event to wait for, so \"at\" or \"until\" must be an event",
               error) &&
           check_applies(location, "with",
                         ramp->body.given &&
                             (is_impact_event(ramp->at) || is_impact_event(ramp->until)),
                         "this is what \"body\" hits, so it needs a \"body\" and an event that is "
                         "an impact",
                         error);
}

// clang-format off
#define EASES NAMES("smooth", "linear", "in", "out", "in-out", "cut")
#define FOV_RANGE RANGE(0.001, 179)
#define BODY_INDEX_RANGE RANGE(0, MAX_BODIES)
#define TIME_RANGE RANGE(0, 1e12)

#define OWNER CameraKey
static const Field PATH_FIELDS[] = {
    {KEY("time", NUMBER, time, LOOK | REQUIRED, "the time in the run, s"), TIME_RANGE},
    {KEY("position", VECTOR, position, LOOK, "where the camera is, m"), VIEW_POINT_RANGE},
    {KEY("look_at", VECTOR, look_at, LOOK, "the point in the picture's middle, m"), VIEW_POINT_RANGE},
    {KEY("up", VECTOR, up, LOOK | NONZERO, "the direction that is up"), SIGNED_RANGE},
    {KEY("fov", NUMBER, fov, LOOK, "the vertical field of view, degrees"), FOV_RANGE},
    {KEY("view_height", NUMBER, height, LOOK, "of an orthographic picture, m"), VIEW_SIZE_RANGE},
    {KEY("focus", NUMBER_OR_NAME, focus, LOOK, "the body, or the distance in m, that is sharp"), VIEW_SIZE_RANGE},
    {KEY("ease", CHOICE, ease, LOOK, "how the camera comes from the key before"), EASES},
};
static const FieldTable PATH_TABLE =
    TABLE(PATH_FIELDS, NULL, .position = UNSET_VECTOR, .look_at = UNSET_VECTOR, .up = UNSET_VECTOR, .fov = NAN,
          .height = NAN, .ease = EASE_UNSET);
#undef OWNER

#define OWNER Camera
static const Field CAMERA_FIELDS[] = {
    {KEY("projection", CHOICE, projection, LOOK | SELECTOR, "the kind of view"),
     NAMES("perspective", "orthographic")},
    {KEY("position", VECTOR, position, LOOK, "where the camera is, m"), VIEW_POINT_RANGE},
    {KEY("look_at", VECTOR, look_at, LOOK, "the point in the picture's middle, m"), VIEW_POINT_RANGE},
    {KEY("up", VECTOR, up, LOOK | NONZERO, "the direction that is up"), SIGNED_RANGE},
    {KEY("fov", NUMBER, fov, LOOK, "the vertical field of view, degrees"), FOV_RANGE},
    {KEY("view_height", NUMBER, height, LOOK, "of the picture, m"), VIEW_SIZE_RANGE,
     ONLY(PROJECTION_ORTHOGRAPHIC)},
    {KEY("aperture", NUMBER, aperture, LOOK, "the lens's diameter, m"), RANGE(0, MAX_VIEW_SIZE)},
    {KEY("f_stop", NUMBER, f_stop, LOOK, "a 35 mm camera's f-number"), RANGE(0.001, 1000)},
    {KEY("focus", NUMBER_OR_NAME, focus, LOOK, "the body, or the distance in m, that is sharp"), VIEW_SIZE_RANGE},
    {KEY("path", LIST, path, LOOK, "keys that the camera moves through"), .table = &PATH_TABLE},
    {KEY("ease", CHOICE, ease, LOOK, "how the camera moves from key to key"), EASES},
    {KEY("orbit", NUMBER, orbit, LOOK, "degrees over the whole movie"), SIGNED_RANGE},
    {KEY("orbit_speed", NUMBER, orbit_speed, LOOK, "degrees in a second of movie"), SIGNED_RANGE},
    {KEY("follow", NUMBER_OR_NAME, follow, LOOK | INTEGRAL, "the body to keep in the middle"), BODY_INDEX_RANGE},
    {KEY("travel", SWITCH, travel, LOOK, "whether the camera moves along with that body")},
    {KEY("smoothing", NUMBER, smoothing, LOOK, "how far it looks ahead and back, s"), TIME_RANGE},
};
const FieldTable CAMERA_TABLE =
    TABLE(CAMERA_FIELDS, check_camera, .position = UNSET_VECTOR, .look_at = UNSET_VECTOR, .up = {0, 1, 0},
          .fov = 40, .smoothing = 0.6);
#undef OWNER

#define OWNER Ramp
static const Field RAMP_FIELDS[] = {
    {KEY("at", NUMBER_OR_NAME, at, LOOK | REQUIRED, "an event, or a time in the run, s"), TIME_RANGE},
    {KEY("speed", NUMBER, speed, LOOK | REQUIRED, "seconds of the run in a second of movie"),
     RANGE(1e-9, 1e9)},
    {KEY("duration", NUMBER, duration, LOOK, "seconds of the run"), RANGE(1e-9, 1e12)},
    {KEY("until", NUMBER_OR_NAME, until, LOOK, "an event, or a time in the run, s"), TIME_RANGE},
    {KEY("offset", NUMBER, offset, LOOK, "moves the start, in seconds of the run"), SIGNED_RANGE},
    {KEY("ease", NUMBER, ease, LOOK, "seconds of movie for each change of speed"), TIME_RANGE},
    {KEY("body", NUMBER_OR_NAME, body, LOOK | INTEGRAL, "the body whose event it is"), BODY_INDEX_RANGE},
    {KEY("with", NUMBER_OR_NAME, with, LOOK | INTEGRAL, "the body that it hits"), BODY_INDEX_RANGE},
    {KEY("optional", BOOL, optional, LOOK, "whether a run that lacks its moment is no error")},
};
const FieldTable RAMP_TABLE = TABLE(RAMP_FIELDS, check_ramp, .duration = 0.5, .ease = 0.3);
#undef OWNER
// clang-format on
