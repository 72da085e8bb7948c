// Motion blur: classifies how the camera and each body move during the shutter interval.
#pragma once

#include "render/scene/time_samples.h"

// Pixels.
#define MOTION_TOLERANCE 0.1

// Width of a pixel at that distance, m.
static inline double pixel_size_at(const View *view, const ResolvedSettings *settings,
                                   double distance) {
    return 2 * view->half_height / settings->height *
           (view->orthographic ? view->distance : distance);
}

// At the nearest point of a body with that bounding radius, m.
static inline double motion_pixel_size(const RenderScene *render_scene, const View *view,
                                       const BodyState *state, double radius) {
    return pixel_size_at(
        view, &render_scene->settings,
        scalar_max(vec3_distance(state->pose.position, view->position) - radius, 0));
}

// A plain sphere looks the same at every angle.
bool motion_shows_spin(const RenderScene *render_scene, uint32_t id);

typedef enum { MOTION_STATIC, MOTION_LINEAR, MOTION_CURVED } MotionKind;

// Linear means that, to well within a pixel, the body keeps a constant velocity and does not
// rotate.
MotionKind motion_classify_body(const FrameScene *frame_scene, const View *view,
                                const BodyState *state);

// How far any point of a body with that bounding radius can be from where it started, and how far
// it must be for that to be drawn, m.
double motion_creep(Pose pose, Pose start, double radius);
double motion_creep_limit(const RenderScene *render_scene, const View *view, Pose start,
                          double radius);

// Snaps each body back to its initial pose if it has moved by far less than a pixel. A wall that
// waits to be hit creeps by micrometres, and its tiles can then be reused. `starts` are by id.
void motion_suppress_creep(const RenderScene *render_scene, const View *view, const Pose *starts,
                           Frame *frame);

void motion_build_cameras(FrameScene *frame_scene, const View *view);
