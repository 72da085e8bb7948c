// Chooses static, linear or per-slice transforms from the shutter interval's time samples.
#include "render/scene/motion_blur.h"

#include "render/scene/motion_spin.h"

// Pixels.
#define CREEP_TOLERANCE 0.01

// The largest displacement of a point between the two orientations, per metre from the centre.
static double rotation_distance(Quat a, Quat b) {
    Quat change = quat_mul(a, quat_inverse(b));
    return 2 * vec3_length(quat_vector_part(change));
}

double motion_creep(Pose pose, Pose start, double radius) {
    return vec3_distance(pose.position, start.position) +
           radius * rotation_distance(pose.orientation, start.orientation);
}

// However far off it is, its shadow may fall on what the camera looks at.
double motion_creep_limit(const RenderScene *render_scene, const View *view, Pose start,
                          double radius) {
    double nearest =
        scalar_clamp(vec3_distance(start.position, view->position) - radius, 0, view->distance);
    return CREEP_TOLERANCE * pixel_size_at(view, &render_scene->settings, nearest);
}

void motion_suppress_creep(const RenderScene *render_scene, const View *view, const Pose *starts,
                           Frame *frame) {
    for (BodyState *state = frame->states.items; state < frame->states.items + frame->states.count;
         state++) {
        Pose start = starts[state->id];
        const Body *body = &render_scene->model->bodies.items[state->id];
        if (body->fixed || pose_is_absent(start))
            continue;
        double radius = shape_bounding_radius(body_state_shape(state, body));
        if (motion_creep(state->pose, start, radius) <
            motion_creep_limit(render_scene, view, start, radius))
            state->pose = start;
    }
}

bool motion_shows_spin(const RenderScene *render_scene, uint32_t id) {
    const Body *body = &render_scene->model->bodies.items[id];
    const ExtraInstance *extra = extras_find(&render_scene->extras, id);
    return body->shape.kind != SHAPE_SPHERE || (extra && extra->kind == EXTRA_INSTANCE_SKIN) ||
           material_is_textured(body_material(body, render_scene->scene));
}

// Time samples that are whole turns apart are all alike.
static bool turns_between_samples(const FrameScene *frame_scene, uint32_t id, bool shows_spin,
                                  double tolerance) {
    for (size_t slice = 0; slice + 1 < frame_scene->samples.views.count; slice++) {
        if (!slice_turns_fast(frame_scene, id, slice))
            continue;
        SliceMotion motion = slice_motion_of(frame_scene, id, slice, tolerance);
        if ((shows_spin && motion.angle > PI) || !vec3_is_zero(motion.arm))
            return true;
    }
    return false;
}

MotionKind motion_classify_body(const FrameScene *frame_scene, const View *view,
                                const BodyState *state) {
    const Body *body = &frame_scene->render_scene->model->bodies.items[state->id];
    if (body_is_scenery(body) || !frame_scene->samples.views.count ||
        extras_is_surface(&frame_scene->render_scene->extras, state->id))
        return MOTION_STATIC;
    Chord chord = instance_chord(frame_scene, state->id);
    MotionKind straight = vec3_distance(chord.from, chord.to) > 0 ? MOTION_LINEAR : MOTION_STATIC;
    if (!instance_is_sampled(frame_scene, state->id))
        return straight;
    Shape shape = instance_shape(frame_scene, state);
    double radius = shape_bounding_radius(shape);
    double tolerance =
        MOTION_TOLERANCE * motion_pixel_size(frame_scene->render_scene, view, state, radius);
    bool shows_spin = motion_shows_spin(frame_scene->render_scene, state->id);
    size_t last = frame_scene->samples.views.count - 1;
    for (size_t step = 0; step <= last; step++) {
        Pose pose = pose_at_step(frame_scene, state->id, step);
        double error = vec3_distance(pose.position,
                                     vec3_lerp(chord.from, chord.to, (double)step / (double)last));
        if (shows_spin)
            error += radius * rotation_distance(pose.orientation, state->pose.orientation);
        if (instance_is_link(frame_scene, state->id))
            error += vec3_distance(link_half_at_step(frame_scene, state->id, step), shape.half);
        if (error > tolerance || pose_is_absent(pose))
            return MOTION_CURVED;
    }
    if (radius > 0 && turns_between_samples(frame_scene, state->id, shows_spin, tolerance))
        return MOTION_CURVED;
    return straight;
}

static CameraData camera_data_of(const View *view, const ResolvedSettings *settings, Vec3 origin) {
    double pixel = pixel_size_at(view, settings, 1);
    return (CameraData){
        .position = float3_from(vec3_sub(view->position, origin)),
        .forward = float3_from(view->forward),
        .right = float3_from(vec3_scale(view->right, pixel)),
        .down = float3_from(vec3_scale(view->up, -pixel)),
        .pixel_size = (float)pixel,
        .lens_radius = (float)(view->aperture / 2 / pixel),
        .focus = (float)(view->aperture > 0 ? view->focus : view->distance),
    };
}

// How far the view is from the lerp of two others at `t`, in pixels, for points from a tenth of the
// look-at distance on.
static double view_error(const View *view, const View *from, const View *to, double t,
                         const ResolvedSettings *settings) {
    double shift = vec3_distance(view->position, vec3_lerp(from->position, to->position, t));
    double rotation = vec3_distance(view->forward, vec3_lerp(from->forward, to->forward, t)) +
                      vec3_distance(view->up, vec3_lerp(from->up, to->up, t));
    double zoom =
        fabs(view->half_height - from->half_height - (to->half_height - from->half_height) * t);
    return (10 * shift + (rotation + zoom) * view->distance) /
           pixel_size_at(view, settings, view->distance);
}

static MotionKind classify_camera(const FrameScene *frame_scene, const View *view) {
    const View *views = frame_scene->samples.views.items;
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    MotionKind kind = MOTION_STATIC;
    for (size_t step = 0, last = frame_scene->samples.views.count - 1;
         step < frame_scene->samples.views.count; step++) {
        if (view_error(&views[step], views, &views[last], (double)step / (double)last, settings) >
            MOTION_TOLERANCE)
            return MOTION_CURVED;
        if (view_error(&views[step], view, view, 0, settings) > 0)
            kind = MOTION_LINEAR;
    }
    return kind;
}

void motion_build_cameras(FrameScene *frame_scene, const View *view) {
    MotionKind kind = classify_camera(frame_scene, view);
    size_t count = kind == MOTION_STATIC   ? 1
                   : kind == MOTION_LINEAR ? 2
                                           : frame_scene->samples.views.count;
    frame_scene->orthographic = view->orthographic;
    frame_scene->has_aperture = view->aperture > 0;
    frame_scene->camera_count = (int)count;
    ALIGNED_RESIZE(frame_scene->cameras, count);
    for (size_t k = 0; k < count; k++)
        frame_scene->cameras.items[k] = camera_data_of(
            count > 1 ? &frame_scene->samples.views
                             .items[k * (frame_scene->samples.views.count - 1) / (count - 1)]
                      : view,
            &frame_scene->render_scene->settings, frame_scene->origin);
}
