#include "render/scene/motion_blur.h"

#include "render/scene/instance_transforms.h"

// Pixels.
#define UNSEEN_CREEP 0.01

void stage_add_moment(FrameScene *stage, const RenderScene *render_scene, const View *view,
                      const Frame *frame) {
    size_t first = stage->poses.count;
    ARRAY_PUSH(stage->views, *view);
    ARRAY_EXTEND(stage->poses, first + render_scene->model->bodies.count);
    for (size_t i = 0; i < frame->states.count; i++)
        stage->poses.items[first + frame->states.items[i].id] = frame->states.items[i].pose;
    posing_add_moment(stage, render_scene, view, frame, stage->poses.items + first);
}

// How far a point of the body moves, at most, between the two orientations, for each metre from its
// centre.
static double turn_between(Quat a, Quat b) {
    Quat change = quat_mul(a, quat_inverse(b));
    return 2 * vec3_length(quat_vector_part(change));
}

void steady_bodies(const RenderScene *render_scene, const View *view, const Pose *starts,
                   Frame *frame) {
    for (BodyState *state = frame->states.items; state < frame->states.items + frame->states.count;
         state++) {
        Pose start = starts[state->id];
        const Body *body = &render_scene->model->bodies.items[state->id];
        if (body->fixed || pose_is_absent(start))
            continue;
        double radius = shape_outer_radius(state_shape(state, body));
        // However far off it is, its shadow may fall on what the camera looks at.
        double nearest =
            scalar_clamp(vec3_distance(start.position, view->position) - radius, 0, view->distance);
        double creep = vec3_distance(state->pose.position, start.position) +
                       radius * turn_between(state->pose.orientation, start.orientation);
        if (creep < UNSEEN_CREEP * pixel_at(view, &render_scene->plan, nearest))
            state->pose = start;
    }
}

Course course_of_body(const FrameScene *stage, const View *view, const BodyState *state) {
    const Body *body = &stage->render_scene->model->bodies.items[state->id];
    if (body->fixed || !stage->views.count)
        return COURSE_STILL;
    Shape shape = staged_shape(stage, state);
    double radius = shape_outer_radius(shape);
    double nearest = vec3_distance(state->pose.position, view->position) - radius;
    double unseen =
        UNSEEN_ERROR * pixel_at(view, &stage->render_scene->plan, scalar_max(nearest, 0));
    bool shows_spin = shape.kind != SHAPE_SPHERE ||
                      material_pattern(body_material(body, stage->render_scene->scene));
    size_t last = stage->views.count - 1;
    Vec3 start = pose_at_moment(stage, state->id, 0).position,
         end = pose_at_moment(stage, state->id, last).position;
    for (size_t moment = 0; moment <= last; moment++) {
        Pose pose = pose_at_moment(stage, state->id, moment);
        double error =
            vec3_distance(pose.position, vec3_lerp(start, end, (double)moment / (double)last));
        if (shows_spin)
            error += radius * turn_between(pose.orientation, state->pose.orientation);
        if (is_link(stage, state->id))
            error += vec3_distance(half_at_moment(stage, state->id, moment), shape.half);
        if (error > unseen || pose_is_absent(pose))
            return COURSE_BENT;
    }
    return vec3_distance(start, end) > 0 ? COURSE_STRAIGHT : COURSE_STILL;
}

static Lens lens_of(const View *view, const ResolvedSettings *plan, Vec3 origin) {
    double pixel = pixel_at(view, plan, 1);
    return (Lens){
        .position = float3_from(vec3_sub(view->position, origin)),
        .forward = float3_from(view->forward),
        .right = float3_from(vec3_scale(view->right, pixel)),
        .down = float3_from(vec3_scale(view->up, -pixel)),
        .pixel = (float)pixel,
        .blur = (float)(view->aperture / 2 / pixel),
        .focus = (float)(view->aperture > 0 ? view->focus : view->distance),
    };
}

// In pixels, for things from a tenth as far as what it looks at: how far the view is from the one
// that share of the way between two others.
static double view_error(const View *view, const View *from, const View *to, double share,
                         const ResolvedSettings *plan) {
    double shift = vec3_distance(view->position, vec3_lerp(from->position, to->position, share));
    double turn = vec3_distance(view->forward, vec3_lerp(from->forward, to->forward, share)) +
                  vec3_distance(view->up, vec3_lerp(from->up, to->up, share));
    double zoom =
        fabs(view->half_height - from->half_height - (to->half_height - from->half_height) * share);
    return (10 * shift + (turn + zoom) * view->distance) / pixel_at(view, plan, view->distance);
}

static Course course_of_camera(const FrameScene *stage, const View *view) {
    const View *views = stage->views.items;
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Course course = COURSE_STILL;
    for (size_t moment = 0, last = stage->views.count - 1; moment < stage->views.count; moment++) {
        if (view_error(&views[moment], views, &views[last], (double)moment / (double)last, plan) >
            UNSEEN_ERROR)
            return COURSE_BENT;
        if (view_error(&views[moment], view, view, 0, plan) > 0)
            course = COURSE_STRAIGHT;
    }
    return course;
}

void stage_set_lenses(FrameScene *stage, const View *view) {
    Course course = course_of_camera(stage, view);
    size_t count = course == COURSE_STILL ? 1 : course == COURSE_STRAIGHT ? 2 : stage->views.count;
    stage->orthographic = view->orthographic;
    stage->has_aperture = view->aperture > 0;
    stage->lens_count = (int)count;
    RECORDS_RESIZE(stage->lenses, count);
    for (size_t k = 0; k < count; k++)
        stage->lenses.items[k] = lens_of(
            count > 1 ? &stage->views.items[k * (stage->views.count - 1) / (count - 1)] : view,
            &stage->render_scene->plan, view->position);
}
