// Resolves a film's camera keys, follow paths and overlays. camera_eval.c evaluates the result.
#include "animation/camera_animation.h"

#include "animation/auto_camera.h"
#include "animation/camera_keys.h"
#include "animation/studio_floor.h"
#include "render/scene/dirty_regions.h"
#include "render/scene/studio.h"
#include "run/frame_stream.h"

// From number `first` on.
static bool read_follow_paths(CameraAnimation *animation, size_t first, Error *error) {
    const Run *run = animation->run;
    if (first == animation->follow_paths.count)
        return true;
    FollowPaths unread = {animation->follow_paths.items + first,
                          animation->follow_paths.count - first};
    if (!follow_paths_read(&unread, run, error))
        return false;
    for (size_t i = first; i < animation->follow_paths.count; i++)
        if (!animation->follow_paths.items[i].points.count)
            return FAIL(
                error, "%s: camera: \"%s\" never enters the run", run->desc.name,
                model_name(&run->desc.model, animation->follow_paths.items[i].subject.first));
    return true;
}

static bool find_first_pose(CameraAnimation *animation, RunList others, CameraPose *pose,
                            Error *error) {
    const Run *run = animation->run;
    const Camera *camera = &run->desc.scene.camera;
    double from = animation_time(animation, (double)animation->still);
    FramingConstraints constraints = {.pose = camera_first_pose(camera),
                                      .orbit = animation->orbit,
                                      .is_partial = animation->still >= 0 || animation->uncut,
                                      .from = from,
                                      .to = animation->uncut ? animation->timeline.end_time : from};
    bool is_automatic = !camera->path.count && !vec3_is_given(constraints.pose.position) &&
                        !vec3_is_given(constraints.pose.look_at) && constraints.pose.height == 0 &&
                        !run->desc.scene.physics.bounds && !others.count && !constraints.is_partial;
    if (animation->followed == NO_FOLLOW_PATH)
        return auto_camera_solve(run, others, constraints, NULL, 0, pose,
                                 is_automatic ? &animation->zoom : NULL, error);
    const FollowPath *follow_path = &animation->follow_paths.items[animation->followed];
    bool has_position = vec3_is_given(constraints.pose.position);
    constraints.is_tracking = animation->is_tracking = switch_is_on(camera->travel, !has_position);
    // A camera that only pans needs look_at only as the centre of its orbit or its framing.
    bool starts_on_subject = animation->is_tracking
                                 ? !has_position || !vec3_is_given(constraints.pose.look_at)
                                 : has_position && animation->orbit == 0;
    Vec3 start = follow_path_smoothed(follow_path, animation->uncut ? from : run->desc.start_time,
                                      animation->smoothing);
    if (starts_on_subject && vec3_distance(start, constraints.pose.position) != 0)
        constraints.pose.look_at = start;
    return auto_camera_solve(run, others, constraints, follow_path, animation->smoothing, pose,
                             NULL, error);
}

// The run stands still in a freeze, so there the keys count seconds of film from the first.
static double key_frame(const Timeline *timeline, const Camera *camera, size_t index) {
    double time = camera->path.items[index].time;
    return timeline->hold ? (time - camera->path.items->time) * rate_value(timeline->fps)
                          : timeline_frame(timeline, time);
}

static bool resolve_key_poses(CameraAnimation *animation, CameraPose pose, Error *error) {
    const Camera *camera = &animation->run->desc.scene.camera;
    animation->keys.items[0].pose = pose;
    for (size_t i = 0; i < camera->path.count; i++) {
        ResolvedKey *resolved = &animation->keys.items[i];
        resolved->pose = pose = camera_apply_key(pose, &camera->path.items[i]);
        resolved->pose.up = vec3_normalize(pose.up);
        resolved->frame = key_frame(&animation->timeline, camera, i);
        if (vec3_distance(pose.position, pose.look_at) == 0)
            return FAIL(error, "%s: camera.path[%zu]: the camera is at the point that it looks at",
                        animation->run->desc.name, i);
    }
    return true;
}

static bool read_initial_poses(CameraAnimation *animation, Error *error) {
    const Run *run = animation->run;
    if (animation->timeline.frames < 2 || run->desc.model.bodies.count > MAX_TRACKED_BODIES)
        return true;
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, run, 0, error);
    ARRAY_EXTEND(animation->initial_poses, run->desc.model.bodies.count);
    for (size_t i = 0; ok && i < interpolator.frame.states.count; i++)
        animation->initial_poses.items[interpolator.frame.states.items[i].id] =
            interpolator.frame.states.items[i].pose;
    interpolator_free(&interpolator);
    return ok;
}

typedef struct {
    const CameraAnimation *animation;
    double max_depth;
} DepthScan;

static void add_depths(void *context, const Frame *frame, bool is_last) {
    (void)is_last;
    DepthScan *scan = context;
    const CameraAnimation *animation = scan->animation;
    View view = animation_view(animation, timeline_frame(&animation->timeline, frame->time));
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        Shape shape = body_state_shape(state, &animation->run->desc.model.bodies.items[state->id]);
        double depth = vec3_dot(vec3_sub(state->pose.position, view.position), view.forward);
        if (shape.kind != SHAPE_PLANE)
            scan->max_depth = scalar_max(scan->max_depth, depth + shape_bounding_radius(shape));
    }
}

static bool plan_overlays(CameraAnimation *animation, Error *error) {
    const Run *run = animation->run;
    DepthScan scan = {animation};
    if (overlay_plan_needs_depth(&run->desc.scene) &&
        !frame_stream_scan(run, run->tpk->keyframes.count, add_depths, &scan, error))
        return false;
    const Timeline *timeline = &animation->timeline;
    OverlayCamera camera = {animation->reference_view, timeline->frames,
                            run->desc.scene.overlay.time ? timeline_min_step(timeline) : INFINITY,
                            scan.max_depth};
    return overlay_plan_build(&animation->overlay_plan, run, &camera, error);
}

static bool plan_views(CameraAnimation *animation, RunList others, Error *error) {
    const Scene *scene = &animation->run->desc.scene;
    long last = animation->timeline.frames - 1;
    double seconds = rate_time(scene_movie_rate(scene), last);
    animation->orbit = last ? scene->camera.orbit + scene->camera.orbit_speed * seconds : 0;
    animation->smoothing = scene->camera.smoothing * scene->render.speed;
    CameraPose pose;
    if (!find_first_pose(animation, others, &pose, error) ||
        !resolve_key_poses(animation, pose, error))
        return false;
    // A long orbit has no middle that is more typical than the view which opens the film.
    animation->reference_view =
        animation_view(animation, fabs(animation->orbit) > 180 ? 0 : (double)last / 2);
    return true;
}

static bool resolve_own_keys(CameraAnimation *animation, Error *error) {
    const RunDesc *desc = &animation->run->desc;
    return camera_keys_resolve(animation, desc, &desc->scene.camera, error) ||
           FAIL_PREFIXED(error, "%s: ", desc->name);
}

static bool plan(CameraAnimation *animation, RunList others, Error *error) {
    const Run *run = animation->run;
    return resolve_own_keys(animation, error) &&
           (animation->timeline.frames || timeline_plan(&animation->timeline, run, error)) &&
           read_follow_paths(animation, 0, error) && read_initial_poses(animation, error) &&
           plan_views(animation, others, error) &&
           (!studio_needs_floor(&run->desc.scene) ||
            studio_floor_find(animation, &animation->reference_view.floor_height, error)) &&
           plan_overlays(animation, error);
}

bool animation_plan(CameraAnimation *animation, const Run *run, Error *error) {
    return animation_plan_still(animation, run, -1, error);
}

bool animation_plan_still(CameraAnimation *animation, const Run *run, long frame, Error *error) {
    *animation = (CameraAnimation){.run = run, .still = frame};
    return plan(animation, (RunList){0}, error);
}

bool animation_plan_panel(CameraAnimation *animation, const Run *run, Timeline timeline,
                          RunList others, long still, Error *error) {
    *animation = (CameraAnimation){.run = run, .timeline = timeline, .still = still};
    return plan(animation, others, error);
}

// A shot may look from lower down than the studio's floor, or see farther than the depth range.
static bool plan_shot_camera(CameraAnimation *animation, RunList others, Error *error) {
    const Run *run = animation->run;
    if (!resolve_own_keys(animation, error) || !read_follow_paths(animation, 0, error) ||
        !plan_views(animation, others, error))
        return false;
    View *view = &animation->reference_view;
    view->uncut = &animation->uncut->reference_view;
    view->floor_height = view->uncut->floor_height;
    if (studio_needs_floor(&run->desc.scene))
        view->floor_height = scalar_min(view->floor_height, studio_floor_below_camera(animation));
    DepthScan scan = {animation, animation->overlay_plan.far};
    if (!overlay_plan_needs_depth(&run->desc.scene))
        return true;
    bool ok = frame_stream_scan(run, run->tpk->keyframes.count, add_depths, &scan, error);
    animation->overlay_plan.far = ticks_round_up(scan.max_depth);
    return ok;
}

bool animation_plan_shot(CameraAnimation *animation, const CameraAnimation *uncut, const Run *run,
                         Timeline timeline, bool has_own_camera, RunList others, Error *error) {
    *animation = (CameraAnimation){run,
                                   uncut->reference_view,
                                   timeline,
                                   .initial_poses = uncut->initial_poses,
                                   .overlay_plan = uncut->overlay_plan,
                                   .still = -1,
                                   .uncut = uncut};
    if (run->desc.scene.overlay.time)
        overlay_plan_refine_timestamp(&animation->overlay_plan.captions,
                                      timeline_min_step(&timeline));
    return !has_own_camera || plan_shot_camera(animation, others, error);
}

bool animation_replan_camera(CameraAnimation *animation, Error *error) {
    // Paths are kept for a camera that returns to them, but not without limit.
    enum { MAX_KEPT_PATHS = 16 };
    if (animation->follow_paths.count > MAX_KEPT_PATHS) {
        follow_paths_free(&animation->follow_paths);
        animation->follow_paths = (FollowPaths){0};
    }
    size_t known = animation->follow_paths.count;
    double floor_height = animation->reference_view.floor_height;
    animation->keys.count = animation->zoom.count = 0;
    animation->is_tracking = false;
    bool ok = resolve_own_keys(animation, error) && read_follow_paths(animation, known, error) &&
              plan_views(animation, (RunList){0}, error);
    animation->reference_view.floor_height = floor_height;
    return ok;
}

void animation_free(CameraAnimation *animation) {
    follow_paths_free(&animation->follow_paths);
    free(animation->keys.items);
    free(animation->zoom.items);
    if (!animation->uncut) {
        free(animation->initial_poses.items);
        overlay_plan_free(&animation->overlay_plan);
    }
    timeline_free(&animation->timeline);
    *animation = (CameraAnimation){0};
}
