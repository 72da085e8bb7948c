#include "render/scene/time_samples.h"

#include "render/scene/extra_poses.h"
#include "render/scene/motion_blur.h"

// Of a tolerance. The rest is for creep, and for the camera's own motion.
#define SURE_FRACTION 0.8

typedef struct {
    const RenderScene *render_scene;
    const View *view;
    const ShutterPaths *shutter;
    double time; // the frame's, s
} Selection;

typedef enum { PATH_UNSURE, PATH_STRAIGHT, PATH_STILL } PathKind;

// Whether motion_suppress_creep pins the body at every time sample, at neither end, or may do
// either.
static PathKind classify_creep(const Selection *selection, const BodyState *state, double radius,
                               const Chord *chord, double reach) {
    const Pose *starts = selection->shutter->starts;
    if (!starts || pose_is_absent(starts[state->id]))
        return PATH_STRAIGHT;
    Pose start = starts[state->id];
    double limit = motion_creep_limit(selection->render_scene, selection->view, start, radius);
    if (SURE_FRACTION * scalar_min(vec3_distance(chord->from, start.position),
                                   vec3_distance(chord->to, start.position)) >
        limit)
        return PATH_STRAIGHT;
    double creep = motion_creep(state->pose, start, radius);
    return creep + reach < SURE_FRACTION * limit     ? PATH_STILL
           : SURE_FRACTION * (creep - reach) > limit ? PATH_STRAIGHT
                                                     : PATH_UNSURE;
}

// Bounds the error that motion_classify_body would find. A path whose velocities differ by at most
// v strays from its chord by at most v t / 4.
static PathKind classify_path(const Selection *selection, const BodyState *state, Chord *chord) {
    const RenderScene *render_scene = selection->render_scene;
    const Body *body = &render_scene->model->bodies.items[state->id];
    const PathBounds *path = path_set_find(selection->shutter->paths, state->id);
    *chord = (Chord){0};
    if (body_is_static(body))
        return PATH_STILL;
    if (!path || body->driven)
        return PATH_UNSURE;
    const TimeWindow *window = &selection->shutter->paths->window;
    Aabb3d velocities = path->velocities;
    double radius = shape_bounding_radius(body_state_shape(state, body));
    double speed = vec3_length(vec3_max(vec3_abs(velocities.min), vec3_abs(velocities.max)));
    if (speed == 0 && path->turn_rate == 0 && !selection->shutter->starts)
        return PATH_STILL;
    double longest =
        scalar_max(window->latest - selection->time, selection->time - window->earliest);
    double turn = radius * path->turn_rate * longest;
    double error =
        vec3_distance(velocities.min, velocities.max) * (window->latest - window->earliest) / 4 +
        speed * selection->shutter->max_lag +
        (motion_shows_spin(render_scene, state->id) ? turn : 0);
    double pixel = motion_pixel_size(render_scene, selection->view, state, radius);
    if (!(error <= SURE_FRACTION * MOTION_TOLERANCE * pixel))
        return PATH_UNSURE;
    Chord ends = {path->ends[0], path->ends[1]};
    PathKind kind = classify_creep(selection, state, radius, &ends, speed * longest + turn);
    if (kind != PATH_STRAIGHT)
        return kind;
    *chord = ends;
    return speed * longest + turn < 1e-9 * pixel && vec3_distance(ends.from, ends.to) == 0
               ? PATH_STILL
               : PATH_STRAIGHT;
}

// Parts and skins are posed from their owners, and links from their joints' bodies.
static void select_owners(const ExtraInstances *extras, uint8_t *kinds) {
    for (size_t i = 0; i < extras->items.count; i++) {
        const ExtraInstance *extra = &extras->items.items[i];
        if (extra_has_body(extra) && kinds[extra->owner] != PATH_STILL)
            kinds[extra->owner] = PATH_UNSURE;
    }
    for (size_t i = 0; i < extras->joints.count; i++) {
        for (int end = 0; end < JOINT_ENDS; end++) {
            uint32_t id = extras->joints.items[i].geometry.joint->ids[end];
            if (id != WORLD_ID)
                kinds[id] = PATH_UNSURE;
        }
    }
}

void time_samples_select(TimeSamples *samples, const RenderScene *render_scene, const View *view,
                         const Frame *frame, const ShutterPaths *shutter) {
    const ExtraInstances *extras = &render_scene->extras;
    size_t count = render_scene->model->bodies.count;
    ARRAY_RESIZE(samples->is_sampled, count);
    ARRAY_RESIZE(samples->columns, count);
    ARRAY_RESIZE(samples->chords, count);
    uint8_t *kinds = memset(samples->is_sampled.items, PATH_STILL, count);
    Selection selection = {render_scene, view, shutter, frame->time};
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        kinds[state->id] =
            (uint8_t)classify_path(&selection, state, &samples->chords.items[state->id]);
    }
    select_owners(extras, kinds);
    samples->width = 0;
    for (uint32_t id = 0; id < count; id++) {
        samples->is_sampled.items[id] = kinds[id] == PATH_UNSURE || extras_find(extras, id);
        samples->columns.items[id] = (uint32_t)samples->width;
        samples->width += samples->is_sampled.items[id];
    }
}

void frame_scene_add_time_sample(FrameScene *frame_scene, const RenderScene *render_scene,
                                 const View *view, const Frame *frame) {
    TimeSamples *samples = &frame_scene->samples;
    size_t step = samples->views.count;
    if (!samples->columns.count)
        samples->width = render_scene->model->bodies.count;
    ARRAY_PUSH(samples->views, *view);
    ARRAY_PUSH(samples->times, frame->time);
    ARRAY_EXTEND(samples->poses, (step + 1) * samples->width);
    ARRAY_RESIZE(samples->twists, samples->poses.count);
    samples->is_snapshot = frame->is_snapshot;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        size_t index = sample_index(samples, state->id, step);
        samples->poses.items[index] = state->pose;
        samples->twists.items[index] =
            (SampledTwist){float3_from(state->motion.velocity), float3_from(state->motion.spin)};
    }
    if (render_scene->extras.items.count)
        extra_poses_add_time_sample(frame_scene, render_scene, view, frame,
                                    samples->poses.items +
                                        sample_index(samples, render_scene->extras.first, step));
}

// From the sample `from` on, in steps of `direction`, gaps take the last pose before them.
static void hold_pose(TimeSamples *samples, const BodyState *state, size_t from, int direction) {
    Pose held = {0};
    for (size_t step = from; step < samples->views.count; step += (size_t)direction) {
        size_t index = sample_index(samples, state->id, step);
        if (!pose_is_absent(samples->poses.items[index])) {
            held = samples->poses.items[index];
        } else if (!pose_is_absent(held)) {
            samples->poses.items[index] = held;
            samples->twists.items[index] = (SampledTwist){0};
        }
    }
}

void time_samples_bridge_breaks(FrameScene *frame_scene, const Frame *frame) {
    const RenderScene *render_scene = frame_scene->render_scene;
    const Model *model = render_scene->model;
    TimeSamples *samples = &frame_scene->samples;
    for (size_t i = 0; model->pieces.count && samples->views.count && i < frame->states.count;
         i++) {
        const BodyState *state = &frame->states.items[i];
        const ExtraInstance *extra = extras_find(&render_scene->extras, state->id);
        uint32_t id = extra && extra_has_body(extra) ? extra->owner : state->id;
        uint32_t desc_index = model->bodies.items[id].desc_index;
        if (!render_scene->scene->body_descs.items[desc_index].fracture ||
            !instance_is_sampled(frame_scene, state->id))
            continue;
        if (model_piece(model, id))
            hold_pose(samples, state, samples->views.count - 1, -1);
        else
            hold_pose(samples, state, 0, 1);
    }
}

Chord instance_chord(const FrameScene *frame_scene, uint32_t id) {
    const TimeSamples *samples = &frame_scene->samples;
    if (instance_is_sampled(frame_scene, id))
        return (Chord){pose_at_step(frame_scene, id, 0).position,
                       pose_at_step(frame_scene, id, samples->views.count - 1).position};
    return extras_find(&frame_scene->render_scene->extras, id) ? (Chord){0}
                                                               : samples->chords.items[id];
}

void time_samples_clear(TimeSamples *samples) {
    samples->views.count = samples->times.count = samples->poses.count = samples->columns.count = 0;
}

void time_samples_free(TimeSamples *samples) {
    free(samples->views.items);
    free(samples->times.items);
    free(samples->poses.items);
    free(samples->twists.items);
    free(samples->is_sampled.items);
    free(samples->columns.items);
    free(samples->chords.items);
    *samples = (TimeSamples){0};
}
