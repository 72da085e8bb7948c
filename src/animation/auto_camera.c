// Feeds a run's keyframes to the framing: once, and again if outliers, occluders or a zoom change
// it.
#include "animation/auto_camera.h"

#include "animation/action_bounds.h"
#include "run/interpolator.h"

// A tracking camera shows at least this many of its subject's radii on every side.
#define TRACKING_MARGIN 5

typedef struct {
    const Run *run;
    const FollowPath *follow_path;
    double smoothing;
    Vec3 origin; // the follow path's start
    Frame subject_frame;
    Framing framing;
    ActionBounds action_bounds;
    bool is_first_pass;
    CellZoom *zoom;
} AutoCamera;

// The subject alone, with the camera's translation subtracted.
static const Frame *relative_to_camera(AutoCamera *camera, const Frame *frame) {
    target_extract(camera->follow_path->subject, frame, &camera->subject_frame);
    Vec3 translation = vec3_sub(
        follow_path_smoothed(camera->follow_path, frame->time, camera->smoothing), camera->origin);
    double radius = 0;
    for (size_t i = 0; i < camera->subject_frame.states.count; i++) {
        BodyState *state = &camera->subject_frame.states.items[i];
        state->pose.position = vec3_sub(state->pose.position, translation);
        const Body *body = &camera->run->desc.model.bodies.items[state->id];
        radius = scalar_max(radius, shape_bounding_radius(body_state_shape(state, body)));
    }
    framing_add_shape(&camera->framing, shape_sphere(TRACKING_MARGIN * radius),
                      (Pose){camera->origin, QUAT_IDENTITY});
    return &camera->subject_frame;
}

static bool add_keyframe(void *context, const Frame *frame, Error *error) {
    (void)error;
    AutoCamera *camera = context;
    if (camera->framing.constraints.is_tracking)
        frame = relative_to_camera(camera, frame);
    framing_add(&camera->framing, &camera->run->desc.model, frame);
    if (camera->is_first_pass)
        action_bounds_add(&camera->action_bounds, frame);
    if (camera->is_first_pass && camera->zoom)
        cell_zoom_add(camera->zoom, &camera->run->desc.model, frame);
    return true;
}

static void add_unzoomed(AutoCamera *camera, ZoomKey key, Shape shape, Pose pose) {
    shape.half = vec3_scale(shape.half, 1 / key.scale);
    pose.position = vec3_scale(vec3_sub(pose.position, key.centre), 1 / key.scale);
    framing_add_shape(&camera->framing, shape, pose);
}

static bool add_unzoomed_keyframe(void *context, const Frame *frame, Error *error) {
    (void)error;
    AutoCamera *camera = context;
    ZoomKey key = cell_zoom_at(camera->zoom, frame->time);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        add_unzoomed(camera, key,
                     body_state_shape(state, &camera->run->desc.model.bodies.items[state->id]),
                     state->pose);
    }
    for (int corner = 0; camera->run->desc.scene.overlay.bounds && corner < 8; corner++)
        add_unzoomed(
            camera, key, shape_sphere(0),
            (Pose){cell_point(&frame->cell, (Vec3){corner & 1, corner >> 1 & 1, corner >> 2}),
                   QUAT_IDENTITY});
    return true;
}

// Keeps only what the choice of a view needs from the first keyframe.
static bool read_fixed_bodies(const Run *run, Frame *fixed, Error *error) {
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, run, 0, error);
    for (size_t i = 0; ok && i < interpolator.frame.states.count; i++)
        if (run->desc.model.bodies.items[interpolator.frame.states.items[i].id].fixed)
            ARRAY_PUSH(fixed->states, interpolator.frame.states.items[i]);
    interpolator_free(&interpolator);
    return ok;
}

static bool scan(AutoCamera *camera, const Frame *fixed, Error *error) {
    const Run *run = camera->run;
    camera->action_bounds = action_bounds_begin(&run->desc.scene, &run->desc.model, fixed);
    camera->is_first_pass = true;
    if (!interpolator_scan(run, add_keyframe, camera, error))
        return false;
    camera->is_first_pass = false;
    if (camera->zoom)
        cell_zoom_finish(camera->zoom, run->tpk->keyframes.count);
    if (camera->zoom && camera->zoom->count) {
        camera->framing = framing_begin_constrained(&run->desc.scene, camera->framing.constraints);
        return interpolator_scan(run, add_unzoomed_keyframe, camera, error);
    }
    camera->framing.has_motion = action_bounds_has_motion(&camera->action_bounds);
    return !framing_revise(&camera->framing, action_bounds_inliers(&camera->action_bounds),
                           &run->desc.model, fixed) ||
           interpolator_scan(run, add_keyframe, camera, error);
}

bool auto_camera_solve(const Run *run, FramingConstraints constraints,
                       const FollowPath *follow_path, double smoothing, CameraPose *pose,
                       CellZoom *zoom, Error *error) {
    AutoCamera camera = {
        .run = run, .follow_path = follow_path, .smoothing = smoothing, .zoom = zoom};
    if (constraints.is_tracking)
        camera.origin = follow_path_smoothed(follow_path, run->desc.start_time, smoothing);
    camera.framing = framing_begin_constrained(&run->desc.scene, constraints);
    Frame fixed = {0};
    bool ok =
        (vec3_is_given(constraints.pose.position) && vec3_is_given(constraints.pose.look_at)) ||
        ((constraints.is_tracking || read_fixed_bodies(run, &fixed, error)) &&
         scan(&camera, &fixed, error));
    ok = ok && (framing_finish(&camera.framing, &run->desc.model, &fixed, pose, error) ||
                FAIL_PREFIXED(error, "%s: ", run->desc.name));
    free(camera.action_bounds.extents.items);
    frame_free(&camera.subject_frame);
    frame_free(&fixed);
    return ok;
}
