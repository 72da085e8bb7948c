// Collects the poses that a figure shows, and fits a camera to them with animation/framing.h.
#include "tools/figure/figure_camera.h"

#include "animation/action_bounds.h"
#include "animation/camera_animation.h"
#include "animation/viewpoint.h"
#include "core/model/bond.h"
#include "run/modifiers/modifiers.h"

// Degrees: a scene's default vertical field of view, and a figure's maximum horizontal one.
#define DEFAULT_FOV 40.0
#define MAX_HORIZONTAL_FOV 40.0

bool figure_camera_is_auto(const Scene *scene) { return camera_is_automatic(&scene->camera); }

Point figure_camera_project(const View *view, Vec3 point) {
    Vec3 offset = vec3_sub(point, view->position);
    double depth = vec3_dot(offset, view->forward);
    if (depth < 1e-3 * view->distance)
        return (Point){NAN, NAN};
    depth = view->orthographic ? view->distance : depth;
    return (Point){0.5 + vec3_dot(offset, view->right) / (2 * depth * view->half_width),
                   0.5 - vec3_dot(offset, view->up) / (2 * depth * view->half_height)};
}

static bool shares_camera(const FigureRun *a, const FigureRun *b) {
    return figure_camera_is_auto(&b->run.desc.scene) && figure_runs_share_bodies(a, b);
}

typedef struct {
    Shape shape;
    Pose pose;
} FramedShape;

// The selected and fixed bodies at one time. Framing takes joints, decorations and bounds from it.
typedef struct {
    const Model *model;
    Frame frame;
} FramedState;

// What one camera must show.
typedef struct {
    ARRAY(FramedShape) shapes;
    ARRAY(FramedState) snapshots;
    Frame start;
    bool has_motion;
    FramingConstraints constraints;
} FramingSet;

static bool add_to_bounds(void *bounds, const Frame *frame, Error *error) {
    (void)error;
    action_bounds_add(bounds, frame);
    return true;
}

static bool is_within(Aabb3d inliers, Vec3 point) {
    return aabb3d_is_empty(inliers) || aabb3d_distance(inliers, point) == 0;
}

static bool has_decorations_or_joints(const Run *run) {
    for (size_t i = 0; i < run->desc.scene.body_descs.count; i++)
        if (run->desc.scene.body_descs.items[i].parts.count)
            return true;
    return run->desc.model.joints.count > 0;
}

// Outliers may leave the frame, unless they were selected.
static bool add_run(FramingSet *set, const FigureRun *figure_run, Error *error) {
    const Run *run = &figure_run->run;
    bool has_bonds = framing_needs_bonds(&run->desc);
    Run bodies = run_view(run, has_bonds ? VIEW_PICTURE : VIEW_BODIES);
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, &bodies, 0, error);
    ActionBounds bounds =
        action_bounds_begin(&run->desc.scene, &run->desc.model, &interpolator.frame);
    ok = ok && interpolator_scan(run, add_to_bounds, &bounds, error);
    Aabb3d inliers =
        ok && !figure_run->selection.count ? action_bounds_inliers(&bounds) : AABB3D_EMPTY;
    set->has_motion |= ok && action_bounds_has_motion(&bounds);
    free(bounds.extents.items);
    bool keeps_states = has_bonds || has_decorations_or_joints(run);
    const TimeSelection *shown =
        figure_run->framed_times.count ? &figure_run->framed_times : &figure_run->times;
    for (size_t i = 0; ok && i < shown->count; i++) {
        ok = interpolator_read_time(&interpolator, &bodies, shown->items[i].time, error);
        FramedState snapshot = {&run->desc.model,
                                {.time = interpolator.frame.time, .cell = interpolator.frame.cell}};
        for (size_t j = 0; ok && j < interpolator.frame.states.count; j++) {
            const BodyState *state = &interpolator.frame.states.items[j];
            Shape shape = body_state_shape(state, &run->desc.model.bodies.items[state->id]);
            bool is_shown =
                body_selection_has(&figure_run->selection, &run->desc.model, state->id) &&
                shape.kind != SHAPE_PLANE && !run_is_backdrop(run, state->id) &&
                is_within(inliers, state->pose.position);
            if (is_shown)
                ARRAY_PUSH(set->shapes, (FramedShape){shape, state->pose});
            if (keeps_states && (is_shown || run->desc.model.bodies.items[state->id].fixed))
                ARRAY_PUSH(snapshot.frame.states, *state);
        }
        for (size_t j = 0; ok && j < interpolator.frame.joint_soft.joints.count; j++)
            ARRAY_PUSH(snapshot.frame.joint_soft.joints,
                       interpolator.frame.joint_soft.joints.items[j]);
        ARRAY_COPY(snapshot.frame.bonds, interpolator.frame.bonds);
        ARRAY_PUSH(set->snapshots, snapshot);
    }
    interpolator_free(&interpolator);
    return ok;
}

// Motion in a vertical plane is best seen from the side, if nothing occludes it.
static Vec3 side_view(const Run *run, const FramingSet *set) {
    const double elevation = 0.22, flatness = 0.25;
    for (size_t id = 0; id < run->desc.model.bodies.count; id++)
        if (run->desc.model.bodies.items[id].fixed &&
            run->desc.model.bodies.items[id].shape.kind != SHAPE_PLANE)
            return (Vec3){0};
    Vec3 up = vec3_normalize(run->desc.scene.camera.up), along = {0},
         default_forward = framing_begin(&run->desc.scene).forward;
    const FramedShape *first = set->shapes.items, *end = first + set->shapes.count;
    for (const FramedShape *framed = first; framed < end; framed++) {
        Vec3 offset = vec3_reject(vec3_sub(framed->pose.position, first->pose.position), up);
        along = vec3_length(offset) > vec3_length(along) ? offset : along;
    }
    Vec3 normal = vec3_normalize(vec3_cross(up, along));
    for (const FramedShape *framed = first; framed < end; framed++)
        if (fabs(vec3_dot(vec3_sub(framed->pose.position, first->pose.position), normal)) +
                shape_support(framed->shape, framed->pose.orientation, normal) >
            flatness * vec3_length(along))
            return (Vec3){0};
    // The default view is from above, unless a plane is in the way.
    if (vec3_is_zero(normal) || vec3_dot(default_forward, up) > -0.1)
        return (Vec3){0};
    return vec3_normalize(vec3_add_scaled(
        vec3_scale(normal, vec3_dot(normal, default_forward) < 0 ? -1 : 1), up, -elevation));
}

static bool collect_poses(const FigureRuns *runs, const FigureRun *leader, FramingSet *set,
                          Error *error) {
    Interpolator interpolator = {0};
    Run bodies = run_view(&leader->run, VIEW_BODIES);
    bool ok = interpolator_read_keyframe(&interpolator, &bodies, 0, error);
    interpolator_keep_only_frame(&interpolator);
    *set = (FramingSet){.start = interpolator.frame};
    for (size_t i = 0; ok && i < runs->count; i++)
        ok = !shares_camera(leader, &runs->items[i]) || add_run(set, &runs->items[i], error);
    set->constraints.pose = camera_pose_of(&leader->run.desc.scene.camera);
    ok = ok && viewpoint_choose(&leader->run,
                                leader->times.count ? leader->times.items->time
                                                    : leader->run.desc.start_time,
                                &set->constraints, error);
    if (ok && leader->wants_side_view && set->shapes.count &&
        vec3_is_zero(set->constraints.forward))
        set->constraints.forward = side_view(&leader->run, set);
    return ok;
}

static void framing_set_free(FramingSet *set) {
    free(set->shapes.items);
    for (size_t i = 0; i < set->snapshots.count; i++)
        frame_free(&set->snapshots.items[i].frame);
    free(set->snapshots.items);
    frame_free(&set->start);
}

static void add_to_framing(Framing *framing, const Model *model, const FramingSet *set) {
    for (size_t i = 0; i < set->shapes.count; i++)
        framing_add_shape(framing, set->shapes.items[i].shape, set->shapes.items[i].pose);
    for (size_t i = 0; i < set->snapshots.count; i++)
        if (set->snapshots.items[i].model == model)
            framing_add(framing, model, &set->snapshots.items[i].frame);
}

static bool fit_camera(const Run *run, const FramingSet *set, int width, int height,
                       CameraPose *pose, Error *error) {
    Scene scene = run->desc.scene;
    scene.render.width = width;
    scene.render.height = height;
    FramingConstraints constraints = set->constraints;
    // A wide field of view would stretch spheres at the ends of a wide image.
    if (constraints.pose.fov == DEFAULT_FOV)
        constraints.pose.fov = scalar_min(DEFAULT_FOV, MAX_HORIZONTAL_FOV * height / width);
    Framing framing = framing_begin_constrained(&scene, constraints);
    framing.has_motion = set->has_motion;
    framing.run = run;
    add_to_framing(&framing, &run->desc.model, set);
    if (framing_revise(&framing, AABB3D_EMPTY, &run->desc.model, &set->start))
        add_to_framing(&framing, &run->desc.model, set);
    return framing_finish(&framing, &run->desc.model, &set->start, pose, error) ||
           FAIL_PREFIXED(error, "%s: ", run->desc.name);
}

static double view_height(CameraPose pose) {
    return pose.height > 0
               ? pose.height
               : 2 * camera_pose_tan_half_fov(pose) * vec3_distance(pose.position, pose.look_at);
}

// The narrowest common aspect ratio at which the action is nearly as large as at the widest.
static bool choose_aspect(const Run *run, const FramingSet *set, double min_aspect,
                          double max_aspect, double *aspect, Error *error) {
    static const double ratios[] = {3, 2.4, 2, 16.0 / 9, 1.5, 4.0 / 3, 1, 0.75};
    enum { HEIGHT = 1000 };
    double best = NAN;
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        CameraPose pose;
        if (ratios[i] > max_aspect || ratios[i] < min_aspect)
            continue;
        if (!fit_camera(run, set, (int)(ratios[i] * HEIGHT), HEIGHT, &pose, error))
            return false;
        best = number_or(best, view_height(pose));
        if (view_height(pose) > 1.08 * best)
            break;
        *aspect = ratios[i];
    }
    return true;
}

bool figure_camera_aspect(const FigureRuns *runs, double min_aspect, double max_aspect,
                          double *aspect, Error *error) {
    *aspect = 0;
    bool ok = true;
    for (const FigureRun *figure_run = runs->items; ok && figure_run < runs->items + runs->count;
         figure_run++) {
        const Scene *scene = &figure_run->run.desc.scene;
        double run_aspect = (double)scene->render.width / scene->render.height;
        const FigureRun *leader = runs->items;
        while (leader < figure_run && !shares_camera(figure_run, leader))
            leader++;
        if (figure_camera_is_auto(scene) && leader < figure_run)
            continue;
        if (figure_camera_is_auto(scene)) {
            FramingSet set;
            ok = collect_poses(runs, figure_run, &set, error) &&
                 choose_aspect(&figure_run->run, &set, min_aspect, max_aspect, &run_aspect, error);
            framing_set_free(&set);
        }
        *aspect = scalar_max(*aspect, run_aspect);
    }
    return ok;
}

static bool place_cameras(FigureRuns *runs, const FigureRun *leader, Error *error) {
    const RenderSettings *render = &leader->run.desc.scene.render;
    FramingSet set;
    CameraPose pose;
    bool ok = collect_poses(runs, leader, &set, error) &&
              fit_camera(&leader->run, &set, render->width, render->height, &pose, error);
    framing_set_free(&set);
    for (size_t i = 0; ok && i < runs->count; i++) {
        Camera *camera = &runs->items[i].run.desc.scene.camera;
        if (!shares_camera(leader, &runs->items[i]))
            continue;
        camera->position = pose.position;
        camera->look_at = pose.look_at;
        camera->up = pose.up;
        camera->fov = pose.fov;
        if (camera->projection == leader->run.desc.scene.camera.projection)
            camera->height = pose.height;
    }
    return ok;
}

bool figure_camera_place(FigureRuns *runs, Error *error) {
    for (const FigureRun *figure_run = runs->items; figure_run < runs->items + runs->count;
         figure_run++)
        if (figure_camera_is_auto(&figure_run->run.desc.scene) &&
            !place_cameras(runs, figure_run, error))
            return false;
    return true;
}
