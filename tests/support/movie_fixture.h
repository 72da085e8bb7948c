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
} MovieFixture;

// Takes the JSON, which comes from json_text.
MovieFixture *movie_fixture_create(char *json);
MovieFixture *movie_fixture_create_with(char *json, Overrides overrides);
void movie_fixture_free(MovieFixture *movie);

static inline long movie_last_frame(const MovieFixture *movie) {
    return movie->animation.timeline.frames - 1;
}

// The run as a frame shows it. This lasts until the next call.
const Frame *movie_state(MovieFixture *movie, double frame);
Vec3 movie_position(MovieFixture *movie, const char *name, double frame);

// Where a point is in the picture: x and y run from -1 to 1, and z is its depth, m.
Vec3 view_project(const View *view, Vec3 point);
