// The camera, its keyframes and the speed ramps, as a scene describes them.
#pragma once

#include "core/model/optional.h"

typedef enum { PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC } Projection;

typedef enum {
    EASE_UNSET = -1,
    EASE_SMOOTH,
    EASE_LINEAR,
    EASE_IN,
    EASE_OUT,
    EASE_IN_OUT,
    EASE_CUT
} Ease;

typedef struct {
    double time;
    Vec3 position, look_at, up;
    double fov, height;
    NumberOrName focus;
    Ease ease;
} CameraKey;

// All that follows `fov` may be zeroed, which makes a static pinhole camera.
typedef struct {
    Vec3 position, look_at, up;
    double fov;
    Projection projection;
    double height, aperture, f_stop; // 0 if unset
    NumberOrName focus;
    LIST(CameraKey) path;
    Ease ease;
    double orbit, orbit_speed;
    NumberOrName follow;
    Switch travel;
    double smoothing;
} Camera;

typedef enum {
    EVENT_FIRST_IMPACT,
    EVENT_FIRST_COLLISION,
    EVENT_FIRST_CONTACT,
    EVENT_HARDEST_IMPACT,
    EVENT_FIRST_BREAK,
    EVENT_REST,
    EVENT_KINDS
} EventKind;

// Indexed by EventKind, and NULL-terminated.
extern const char *const EVENT_NAMES[];

// EVENT_KINDS if there is no such event.
EventKind event_from_name(const char *name);

typedef struct {
    NumberOrName at, until, body, with;
    double speed, duration, offset, ease;
    bool optional;
} Ramp;
