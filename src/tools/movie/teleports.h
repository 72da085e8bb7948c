// Where a script has moved bodies at a stroke, so that motion blur does not smear them on the way.
#pragma once

#include "run/input.h"

typedef struct {
    uint32_t id;
    bool is_later; // than the time that the picture shows
    double time;
    Pose pose; // on the picture's side of the jump, like the motion
    Twist motion;
} Jump;

// Those farthest from the picture's time come first. A zeroed one is empty.
typedef ARRAY(Jump) Jumps;

// Finds those within a shutter's opening, round the time that its picture shows.
bool jumps_find(Jumps *jumps, const Input *input, double opens, double shown, double closes,
                Error *error);

// At a moment beyond one of its jumps, a body carries on as if it had not jumped.
void jumps_undo(const Jumps *jumps, Frame *moment);
