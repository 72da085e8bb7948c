// Finds where a script teleported bodies, so that motion blur does not smear them along the way.
#pragma once

#include "run/run.h"

typedef struct {
    uint32_t id;
    bool is_later; // than the time that the image shows
    double time;
    Pose pose; // on the image's side of the teleport, like the motion
    Twist motion;
} Teleport;

// Those farthest from the image's time come first. A zeroed one is empty.
typedef ARRAY(Teleport) Teleports;

// Finds those within the shutter interval, around the time that its image shows.
bool teleports_find(Teleports *teleports, const Run *run, double shutter_open, double frame_time,
                    double shutter_close, Error *error);

// At a time beyond one of its teleports, a body carries on as if it had not teleported.
void teleports_undo(const Teleports *teleports, Frame *sample);
