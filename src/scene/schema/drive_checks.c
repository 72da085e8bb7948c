// Refuses drives that contradict themselves or their body, or that pass the speed limits.
#include "scene/schema/drive_checks.h"

#include "core/model/input_limits.h"

static bool check_key(const Drive *drive, size_t index, const JsonLocation *location,
                      Error *error) {
    const DriveKey *key = &drive->keys.items[index];
    if (!vec3_is_given(key->position) && !key->rotation)
        return FAIL_AT(location, error, "a key needs a \"position\", a \"rotation\" or both");
    if (index > 0 && key->time <= key[-1].time)
        return FAIL_AT(location, error,
                       "keys go in order of time, but this one's %g s is not after %g s", key->time,
                       key[-1].time);
    if (vec3_is_given(key->position) && !vec3_is_zero(drive->velocity))
        return FAIL_AT(location, error,
                       "the drive's \"velocity\" already says where the body is. Remove that, or "
                       "the keys' \"position\"");
    return !key->rotation || vec3_is_zero(drive->spin) ||
           FAIL_AT(location, error,
                   "the drive's \"spin\" already says how the body turns. Remove that, or the "
                   "keys' \"rotation\"");
}

static bool check_speeds(Drive drive, const JsonLocation *location, Error *error) {
    Arena scratch = {0};
    drive_complete(&drive, vec3_splat(NAN), &scratch);
    double speed = drive_max_speed(&drive), spin = drive_max_spin(&drive);
    bool is_finite = true; // keys a denormal time apart
    for (size_t i = 1; i < drive.keys.count; i++)
        is_finite &= isfinite(1 / (drive.keys.items[i].time - drive.keys.items[i - 1].time)) != 0;
    arena_free(&scratch);
    if (!is_finite || speed > MAX_DRIVE_SPEED)
        return FAIL_AT(location, error,
                       "this moves the body at up to %.3g m/s, but the limit is %g",
                       is_finite ? speed : INFINITY, MAX_DRIVE_SPEED);
    return spin <= MAX_DRIVE_SPIN ||
           FAIL_AT(location, error, "this turns the body at up to %.3g rad/s, but the limit is %g",
                   spin, MAX_DRIVE_SPIN);
}

bool check_drive(const void *value, const JsonLocation *location, Error *error) {
    const Drive *drive = value;
    JsonLocation keys = location_of_key(location, "keys");
    const cJSON *node = keys.node ? keys.node->child : NULL;
    for (size_t i = 0; node; i++, node = node->next)
        if (!check_key(drive, i, &(JsonLocation){&keys, node, NULL, i}, error))
            return false;
    return check_speeds(*drive, location, error);
}

// Why the body cannot have a drive, or NULL.
static const char *drive_conflict(const BodyDesc *desc) {
    if (desc->fixed)
        return "a fixed body never moves. Remove \"fixed\": nothing pushes a driven body anyway";
    if (desc->soft)
        return "a soft body cannot be driven. Join it to a driven body with ball joints instead";
    if (body_desc_is_emitter(desc))
        return "an emitter pours free bodies, so they cannot be driven";
    if (!vec3_is_zero(desc->velocity))
        return "a driven body has no \"velocity\" of its own. Move that key into \"drive\"";
    if (!vec3_is_zero(desc->spin))
        return "a driven body has no \"spin\" of its own. Move that key into \"drive\"";
    if (desc->generator && desc->generator->speed > 0)
        return "a driven body has no speed of its own. Remove \"generate.speed\"";
    return NULL;
}

bool check_body_drive(const BodyDesc *desc, const JsonLocation *location, Error *error) {
    const char *conflict = desc->drive ? drive_conflict(desc) : NULL;
    if (conflict) {
        JsonLocation drive = location_of_key(location, "drive");
        return FAIL_AT(&drive, error, "%s", conflict);
    }
    if (vec3_is_zero(desc->surface_velocity) || body_desc_is_fixed(desc))
        return true;
    JsonLocation surface = location_of_key(location, "surface_velocity");
    return FAIL_AT(&surface, error,
                   "only a fixed or driven body can be a conveyor. Add \"fixed\": true");
}
