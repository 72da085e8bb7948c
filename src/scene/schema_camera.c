// The keys of the camera and of changes of pace.
#include "scene/schema_macros.h"

static bool check_camera(const void *value, const Place *place, Error *error) {
    const Camera *camera = value;
    return vec3_distance(camera->position, camera->look_at) != 0 ||
           FAIL_AT(place, error, "\"position\" and \"look_at\" are the same point");
}

// clang-format off
#define OWNER Camera
static const Field CAMERA_FIELDS[] = {
    {KEY("position", VECTOR, position, LOOK, "where the camera is, m"), ANYWHERE},
    {KEY("look_at", VECTOR, look_at, LOOK, "the point in the picture's middle, m"), ANYWHERE},
    {KEY("up", VECTOR, up, LOOK | NONZERO, "the direction that is up"), ANYWHERE},
    {KEY("fov", NUMBER, fov, LOOK, "the vertical field of view, degrees"), RANGE(0.001, 179)},
};
const Table CAMERA_TABLE = TABLE(CAMERA_FIELDS, check_camera, .position = LEFT_OUT,
                                        .look_at = LEFT_OUT, .up = {0, 1, 0}, .fov = 40);
#undef OWNER

#define OWNER Ramp
static const Field RAMP_FIELDS[] = {
    {KEY("speed", NUMBER, speed, LOOK, "seconds of the run in a second of film"), RANGE(1e-9, 1e9)},
};
const Table RAMP_TABLE = TABLE(RAMP_FIELDS, NULL, .speed = 1);
#undef OWNER
// clang-format on
