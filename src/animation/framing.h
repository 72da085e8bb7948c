// The automatic camera: it chooses whatever the scene left out, so as to show the action.
#pragma once

#include "render/scene/camera_view.h"

// An orbit is framed from this many places at most, which lie 15 degrees apart.
enum { MAX_STATIONS = 25 };

// A camera that stays put also measures so many narrower views, by which it centres the action.
enum { NARROWINGS = 3 };

// One side of the view from one station.
typedef struct {
    Vec3 normal;   // outward
    double beyond; // how far the action reaches along it, m
} Side;

// What is known of the camera before it is framed.
typedef struct {
    CameraPose stance;
    double orbit; // degrees over the film
    bool travels; // it will move along with the action
    Vec3 forward; // the way to look, or zero to have it chosen
} Brief;

// Gathers a run's extent. Begin it, show it every keyframe if it needs them, then finish. It holds
// no memory of its own.
typedef struct {
    const Scene *scene;
    Brief brief;
    Aabb3d zone;   // a body counts while its centre is in here
    Aabb3d region; // of what has counted
    bool moves;    // set it if the run is no still life; then far-off props are left out
    Vec3 forward;
    int stations, narrowings;
    Side sides[MAX_STATIONS][4]; // left, right, bottom and top, for those stations and narrowings
} Framing;

// For the scene's camera as it stands, with no path, orbit or following.
Framing framing_begin(const Scene *scene);
Framing framing_begin_brief(const Scene *scene, Brief brief);

void framing_add(Framing *framing, const Model *model, const Frame *frame);
void framing_add_shape(Framing *framing, Shape shape, Pose pose);

// Below, `start` is the first keyframe, which shows where the fixed bodies are.

// Optional, after the keyframes: keeps to the zone, unless that is empty, and looks round fixed
// bodies that are in the way. If it returns true, the keyframes must be added again.
bool framing_revise(Framing *framing, Aabb3d zone, const Model *model, const Frame *start);

bool framing_finish(Framing *framing, const Model *model, const Frame *start, CameraPose *stance,
                    Error *error);
