// Resolves a film's camera keys, follow paths and overlays. camera_eval.c evaluates the result.
#include "animation/camera_animation.h"

#include "animation/auto_camera.h"
#include "animation/studio_floor.h"
#include "core/model/display.h"
#include "render/scene/dirty_regions.h"
#include "render/scene/studio.h"
#include "run/bonds/bonds.h"
#include "run/frame_stream.h"

// Gives the follow path of the body that a key names, adding it if it is new.
static bool find_follow_path(CameraAnimation *animation, const RunDesc *desc, NumberOrName key,
                             int *index, Error *error) {
    Target subject;
    if (!target_find(&desc->scene, &desc->model, key, &subject, error))
        return false;
    const Body *body = &desc->model.bodies.items[subject.first];
    if (body->shape.kind == SHAPE_PLANE)
        return FAIL(error, "\"%s\" is a plane, which has no middle", body->name);
    for (*index = 0; (size_t)*index < animation->follow_paths.count; ++*index) {
        Target known = animation->follow_paths.items[*index].subject;
        if (known.first == subject.first && known.end == subject.end)
            return true;
    }
    ARRAY_PUSH(animation->follow_paths, (FollowPath){.subject = subject});
    return true;
}

static bool set_focus(CameraAnimation *animation, const RunDesc *desc, NumberOrName focus,
                      ResolvedKey *resolved, Error *error) {
    if (focus.given) {
        resolved->focus = focus.number;
        resolved->focus_path = NO_FOLLOW_PATH;
    }
    return !focus.name || find_follow_path(animation, desc, focus, &resolved->focus_path, error);
}

CameraPose camera_apply_key(CameraPose before, const CameraKey *key) {
    return (CameraPose){vec3_or(key->position, before.position),
                        vec3_or(key->look_at, before.look_at), vec3_or(key->up, before.up),
                        number_or(key->fov, before.fov), number_or(key->height, before.height)};
}

// Points that the scene leaves out are still NaN.
static CameraPose first_pose(const Camera *camera) {
    CameraPose pose = camera_pose_of(camera);
    return camera->path.count ? camera_apply_key(pose, camera->path.items) : pose;
}

// Finds the bodies that the camera names, and resolves each key's focus and ease.
static bool resolve_keys(CameraAnimation *animation, const RunDesc *desc, Error *error) {
    const Camera *camera = &desc->scene.camera;
    animation->followed = NO_FOLLOW_PATH;
    if (camera->follow.given &&
        !find_follow_path(animation, desc, camera->follow, &animation->followed, error))
        return FAIL_PREFIXED(error, "%s: camera.follow: ", desc->name);
    ResolvedKey resolved = {.focus_path = animation->followed};
    if (!set_focus(animation, desc, camera->focus, &resolved, error))
        return FAIL_PREFIXED(error, "%s: camera.focus: ", desc->name);
    for (size_t i = 0; i < camera->path.count; i++) {
        const CameraKey *key = &camera->path.items[i];
        if (!set_focus(animation, desc, key->focus, &resolved, error))
            return FAIL_PREFIXED(error, "%s: camera.path[%zu].focus: ", desc->name, i);
        resolved.ease = key->ease == EASE_UNSET ? camera->ease : key->ease;
        ARRAY_PUSH(animation->keys, resolved);
    }
    if (!camera->path.count)
        ARRAY_PUSH(animation->keys, resolved);
    return true;
}

bool camera_is_automatic(const Camera *camera) {
    return !vec3_is_given(camera->position) && !camera->path.count && !camera->follow.given &&
           camera->orbit == 0 && camera->orbit_speed == 0;
}

bool animation_check(const RunDesc *desc, Error *error) {
    CameraAnimation animation = {0};
    bool ok = resolve_keys(&animation, desc, error) && overlay_plan_check(desc, error);
    animation_free(&animation);
    return ok;
}

bool animation_needs_whole_run(const Scene *scene) {
    const Camera *camera = &scene->camera;
    CameraPose pose = first_pose(camera);
    bool names_a_body = camera->follow.given || camera->focus.name;
    for (size_t i = 0; i < camera->path.count; i++)
        names_a_body |= camera->path.items[i].focus.name != NULL;
    // A selection may be empty at first, but not throughout.
    bool selects = scene->display && (scene->display->select || scene->display->highlight);
    return names_a_body || selects || !vec3_is_given(pose.position) ||
           !vec3_is_given(pose.look_at) || overlay_plan_needs_whole_run(scene) ||
           studio_needs_floor(scene) || bonds_need_whole_run(scene);
}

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
    FramingConstraints constraints = {.pose = first_pose(camera),
                                      .orbit = animation->orbit,
                                      .is_still = animation->still >= 0,
                                      .time = animation_time(animation, (double)animation->still)};
    bool is_automatic = !camera->path.count && !vec3_is_given(constraints.pose.position) &&
                        !vec3_is_given(constraints.pose.look_at) && constraints.pose.height == 0 &&
                        !run->desc.scene.physics.bounds && !others.count && !constraints.is_still;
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
    Vec3 start = follow_path_smoothed(follow_path, run->desc.start_time, animation->smoothing);
    if (starts_on_subject && vec3_distance(start, constraints.pose.position) != 0)
        constraints.pose.look_at = start;
    return auto_camera_solve(run, others, constraints, follow_path, animation->smoothing, pose,
                             NULL, error);
}

static bool resolve_key_poses(CameraAnimation *animation, CameraPose pose, Error *error) {
    const Camera *camera = &animation->run->desc.scene.camera;
    animation->keys.items[0].pose = pose;
    for (size_t i = 0; i < camera->path.count; i++) {
        ResolvedKey *resolved = &animation->keys.items[i];
        resolved->pose = pose = camera_apply_key(pose, &camera->path.items[i]);
        resolved->pose.up = vec3_normalize(pose.up);
        resolved->frame = timeline_frame(&animation->timeline, camera->path.items[i].time);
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

static bool plan(CameraAnimation *animation, RunList others, Error *error) {
    const Run *run = animation->run;
    return resolve_keys(animation, &run->desc, error) &&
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
    bool ok = resolve_keys(animation, &animation->run->desc, error) &&
              read_follow_paths(animation, known, error) &&
              plan_views(animation, (RunList){0}, error);
    animation->reference_view.floor_height = floor_height;
    return ok;
}

void animation_free(CameraAnimation *animation) {
    follow_paths_free(&animation->follow_paths);
    free(animation->keys.items);
    free(animation->zoom.items);
    free(animation->initial_poses.items);
    overlay_plan_free(&animation->overlay_plan);
    timeline_free(&animation->timeline);
    *animation = (CameraAnimation){0};
}
