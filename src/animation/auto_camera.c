// Feeds a run's keyframes to the framing: once, and again if outliers, occluders or a zoom change
// it.
#include "animation/auto_camera.h"

#include "animation/action_bounds.h"
#include "animation/frustum_fit.h"
#include "animation/viewpoint.h"
#include "run/frame_stream.h"
#include "run/interpolator.h"
#include "run/modifiers/apply.h"

// A tracking camera shows at least this many of its subject's radii on every side.
#define TRACKING_MARGIN 5

typedef struct {
    const Run *run;
    const FollowPath *follow_path;
    double smoothing;
    Vec3 origin; // the follow path's start
    Frame subject_frame;
    Interpolator interpolator;
    Framing framing;
    ActionBounds action_bounds;
    bool is_first_pass;
    CellZoom *zoom;
    double largest_body; // so far in the keyframe
    Frame fixed; // the fixed bodies in the first keyframe, which are all that the choice of a view
                 // needs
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

static void add_part(void *context, const Frame *part, bool is_last) {
    AutoCamera *camera = context;
    const Model *model = &camera->run->desc.model;
    framing_add(&camera->framing, model, part);
    if (!camera->is_first_pass)
        return;
    action_bounds_add_part(&camera->action_bounds, part, is_last);
    if (!camera->zoom)
        return;
    camera->largest_body = scalar_max(camera->largest_body, cell_zoom_largest_body(model, part));
    if (is_last) {
        cell_zoom_add(camera->zoom, part, camera->largest_body);
        camera->largest_body = 0;
    }
}

static bool add_keyframe(void *context, const Frame *frame, Error *error) {
    (void)error;
    AutoCamera *camera = context;
    add_part(camera,
             camera->framing.constraints.is_tracking ? relative_to_camera(camera, frame) : frame,
             true);
    return true;
}

static bool add_moment(AutoCamera *camera, double time, Error *error) {
    if (!camera->framing.constraints.is_tracking)
        return frame_stream_visit(camera->run, time, add_part, camera, error);
    Run bodies = run_view(camera->run, VIEW_BODIES);
    return interpolator_read_time(&camera->interpolator, &bodies, time, error) &&
           add_keyframe(camera, &camera->interpolator.frame, error);
}

// Outliers are those that have left the others since the start, which is not framed itself. Bodies
// that are placed in a cell do not leave.
static bool add_span(AutoCamera *camera, Error *error) {
    const Run *run = camera->run;
    FramingConstraints span = camera->framing.constraints;
    if (camera->is_first_pass && !modifiers_place_bodies(run) && !span.is_tracking &&
        !add_moment(camera, run->desc.start_time, error))
        return false;
    frustum_look_along(&camera->framing, camera->framing.forward);
    bool ok = add_moment(camera, span.from, error);
    for (size_t k = 0; ok && k < run->tpk->keyframes.count; k++) {
        double time = run->tpk->keyframes.items[k].time;
        ok = time <= span.from || time >= span.to ||
             !frame_stream_is_scanned(run, k, run->tpk->keyframes.count) ||
             add_moment(camera, time, error);
    }
    return ok && (span.to == span.from || add_moment(camera, span.to, error));
}

// A subject, and the two ends of a joint, may lie in different parts.
static bool add_keyframes(AutoCamera *camera, Error *error) {
    const Run *run = camera->run;
    if (camera->framing.constraints.is_partial)
        return add_span(camera, error);
    return camera->framing.constraints.is_tracking || run->desc.model.joints.count
               ? frame_stream_scan_whole(run, add_keyframe, camera, error)
               : frame_stream_scan(run, run->tpk->keyframes.count, add_part, camera, error);
}

static void add_unzoomed(AutoCamera *camera, ZoomKey key, Shape shape, Pose pose) {
    shape.half = vec3_scale(shape.half, 1 / key.scale);
    pose.position = vec3_scale(vec3_sub(pose.position, key.centre), 1 / key.scale);
    framing_add_shape(&camera->framing, shape, pose);
}

static void add_unzoomed_part(void *context, const Frame *frame, bool is_last) {
    AutoCamera *camera = context;
    ZoomKey key = cell_zoom_at(camera->zoom, frame->time);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        add_unzoomed(camera, key,
                     body_state_shape(state, &camera->run->desc.model.bodies.items[state->id]),
                     state->pose);
    }
    for (int corner = 0; is_last && camera->run->desc.scene.overlay.bounds && corner < 8; corner++)
        add_unzoomed(
            camera, key, shape_sphere(0),
            (Pose){cell_point(&frame->cell, (Vec3){corner & 1, corner >> 1 & 1, corner >> 2}),
                   QUAT_IDENTITY});
}

static void add_fixed_bodies(void *context, const Frame *part, bool is_last) {
    (void)is_last;
    AutoCamera *camera = context;
    camera->fixed.time = part->time;
    for (size_t i = 0; i < part->states.count; i++)
        if (camera->run->desc.model.bodies.items[part->states.items[i].id].fixed)
            ARRAY_PUSH(camera->fixed.states, part->states.items[i]);
}

static bool read_fixed_bodies(AutoCamera *camera, Error *error) {
    const Model *model = &camera->run->desc.model;
    for (size_t id = 0; id < model->bodies.count; id++)
        if (model->bodies.items[id].fixed)
            return frame_stream_scan(camera->run, 1, add_fixed_bodies, camera, error);
    return true;
}

// The scan finds no bonds, for speed. Those of one frame stand for the others.
static bool add_bonds(AutoCamera *camera, Error *error) {
    const RunDesc *desc = &camera->run->desc;
    FramingConstraints constraints = camera->framing.constraints;
    if (!framing_needs_bonds(desc) || constraints.is_tracking)
        return true;
    Interpolator interpolator = {0};
    bool ok =
        interpolator_read_time(&interpolator, camera->run,
                               constraints.is_partial ? constraints.from : desc->start_time, error);
    if (ok)
        framing_add(&camera->framing, &desc->model, &interpolator.frame);
    interpolator_free(&interpolator);
    return ok;
}

static bool scan(AutoCamera *camera, Error *error) {
    const Frame *fixed = &camera->fixed;
    const Run *run = camera->run;
    camera->action_bounds = action_bounds_begin(&run->desc.scene, &run->desc.model, fixed);
    camera->is_first_pass = true;
    if (!add_keyframes(camera, error))
        return false;
    camera->is_first_pass = false;
    // With nothing to show in that span, the film's view is as good as any.
    if (camera->framing.constraints.is_partial && aabb3d_is_empty(camera->framing.region)) {
        camera->framing.constraints.is_partial = false;
        free(camera->action_bounds.extents.items);
        return scan(camera, error);
    }
    camera->framing.run = run;
    if (camera->zoom)
        cell_zoom_finish(camera->zoom, frame_stream_scan_count(run));
    if (camera->zoom && camera->zoom->count) {
        camera->framing = framing_begin_constrained(&run->desc.scene, camera->framing.constraints);
        return frame_stream_scan(run, run->tpk->keyframes.count, add_unzoomed_part, camera, error);
    }
    camera->framing.has_motion = action_bounds_has_motion(&camera->action_bounds);
    return (!framing_revise(&camera->framing, action_bounds_inliers(&camera->action_bounds),
                            &run->desc.model, fixed) ||
            add_keyframes(camera, error)) &&
           add_bonds(camera, error);
}

static bool add_other_run(Framing *framing, const Run *run, Error *error) {
    FramingConstraints constraints = framing->constraints;
    constraints.forward = framing->forward;
    AutoCamera camera = {run, .framing = framing_begin_constrained(&run->desc.scene, constraints)};
    bool ok = read_fixed_bodies(&camera, error) && scan(&camera, error);
    if (ok)
        framing_merge(framing, &camera.framing, &run->desc.model, &camera.fixed);
    free(camera.action_bounds.extents.items);
    frame_free(&camera.fixed);
    return ok;
}

bool auto_camera_solve(const Run *run, RunList others, FramingConstraints constraints,
                       const FollowPath *follow_path, double smoothing, CameraPose *pose,
                       CellZoom *zoom, Error *error) {
    AutoCamera camera = {
        .run = run, .follow_path = follow_path, .smoothing = smoothing, .zoom = zoom};
    double start = constraints.is_partial ? constraints.from : run->desc.start_time;
    if (constraints.is_tracking)
        camera.origin = follow_path_smoothed(follow_path, start, smoothing);
    if (!viewpoint_choose(run, start, &constraints, error))
        return false;
    camera.framing = framing_begin_constrained(&run->desc.scene, constraints);
    bool is_given =
        vec3_is_given(constraints.pose.position) && vec3_is_given(constraints.pose.look_at);
    bool ok = is_given || ((constraints.is_tracking || read_fixed_bodies(&camera, error)) &&
                           scan(&camera, error));
    for (size_t i = 0; ok && !is_given && !constraints.is_tracking && i < others.count; i++)
        ok = add_other_run(&camera.framing, others.items[i], error);
    ok = ok && (framing_finish(&camera.framing, &run->desc.model, &camera.fixed, pose, error) ||
                FAIL_PREFIXED(error, "%s: ", run->desc.name));
    free(camera.action_bounds.extents.items);
    frame_free(&camera.subject_frame);
    interpolator_free(&camera.interpolator);
    frame_free(&camera.fixed);
    return ok;
}
