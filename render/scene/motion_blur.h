// The part of a FrameScene that follows the camera and the bodies while the shutter is open.
#pragma once

#include "render/scene/frame_scene.h"

// Pixels.
#define UNSEEN_ERROR 0.1

// How wide a pixel is at that distance, m.
static inline double pixel_at(const View *view, const ResolvedSettings *plan, double distance) {
    return 2 * view->half_height / plan->height * (view->orthographic ? view->distance : distance);
}

typedef enum { COURSE_STILL, COURSE_STRAIGHT, COURSE_BENT } Course;

// A body is straight if, to well within a pixel, it keeps a steady velocity and does not turn.
Course course_of_body(const FrameScene *stage, const View *view, const BodyState *state);

// Puts back at its start each body that has left it by far less than can be seen. A wall that waits
// to be hit creeps by micrometres, and then need not be drawn again. `starts` are by id.
void steady_bodies(const RenderScene *render_scene, const View *view, const Pose *starts,
                   Frame *frame);

void stage_set_lenses(FrameScene *stage, const View *view);

static inline Pose pose_at_moment(const FrameScene *stage, uint32_t id, size_t moment) {
    return stage->poses.items[moment * stage->render_scene->model->bodies.count + id];
}

static inline bool pose_is_absent(Pose pose) {
    return quat_dot(pose.orientation, pose.orientation) == 0;
}
