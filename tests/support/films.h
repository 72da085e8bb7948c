// A scene written in a test, simulated to keyframes and animated as a movie. It needs a scratch
// folder.
#pragma once

#include "animation/camera_animation.h"
#include "run/source.h"

typedef struct {
    Source source;
    Run run;
    CameraAnimation animation;
    Interpolator interpolator;
} Film;

// Takes the JSON, which comes from json_text.
Film *film_plan(char *json);
Film *film_plan_with(char *json, Overrides overrides);
void film_free(Film *movie);

static inline long film_last_frame(const Film *movie) {
    return movie->animation.timeline.frames - 1;
}

// The run as a frame shows it. This lasts until the next call.
const Frame *film_state(Film *movie, double frame);
Vec3 film_position(Film *movie, const char *name, double frame);

// Where a point is in the picture: x and y run from -1 to 1, and z is its depth, m.
Vec3 view_project(const View *view, Vec3 point);
