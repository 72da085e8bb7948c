#include "animation/auto_camera.h"

#include "animation/action_bounds.h"
#include "run/interpolator.h"

// A travelling camera shows at least this many of its subject's radii on every side.
#define ELBOW_ROOM 5

typedef struct {
    const Input *input;
    const Route *route;
    double reach;
    Vec3 origin; // of the route
    Frame part;
    Framing framing;
    ActionBounds survey;
    bool surveying;
    CellZoom *zoom;
} Scout;

// The subject alone, with the camera's travel taken out.
static const Frame *as_seen_travelling(Scout *scout, const Frame *frame) {
    target_extract(scout->route->subject, frame, &scout->part);
    Vec3 travel = vec3_sub(route_smoothed(scout->route, frame->time, scout->reach), scout->origin);
    double radius = 0;
    for (size_t i = 0; i < scout->part.states.count; i++) {
        BodyState *state = &scout->part.states.items[i];
        state->pose.position = vec3_sub(state->pose.position, travel);
        const Body *body = &scout->input->model.bodies.items[state->id];
        radius = scalar_max(radius, shape_bounding_radius(body_state_shape(state, body)));
    }
    framing_add_shape(&scout->framing, shape_sphere(ELBOW_ROOM * radius),
                      (Pose){scout->origin, QUAT_IDENTITY});
    return &scout->part;
}

static bool see(void *context, const Frame *frame, Error *error) {
    (void)error;
    Scout *scout = context;
    if (scout->framing.brief.travels)
        frame = as_seen_travelling(scout, frame);
    framing_add(&scout->framing, &scout->input->model, frame);
    if (scout->surveying)
        survey_add(&scout->survey, frame);
    if (scout->surveying && scout->zoom)
        cell_zoom_add(scout->zoom, &scout->input->model, frame);
    return true;
}

static void add_unzoomed(Scout *scout, ZoomKey key, Shape shape, Pose pose) {
    shape.half = vec3_scale(shape.half, 1 / key.scale);
    pose.position = vec3_scale(vec3_sub(pose.position, key.centre), 1 / key.scale);
    framing_add_shape(&scout->framing, shape, pose);
}

static bool see_unzoomed(void *context, const Frame *frame, Error *error) {
    (void)error;
    Scout *scout = context;
    ZoomKey key = cell_zoom_at(scout->zoom, frame->time);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        add_unzoomed(scout, key,
                     body_state_shape(state, &scout->input->model.bodies.items[state->id]),
                     state->pose);
    }
    for (int corner = 0; scout->input->scene.overlay.bounds && corner < 8; corner++)
        add_unzoomed(
            scout, key, shape_sphere(0),
            (Pose){cell_point(&frame->cell, (Vec3){corner & 1, corner >> 1 & 1, corner >> 2}),
                   QUAT_IDENTITY});
    return true;
}

// Keeps only what the choice of a view needs from the first keyframe.
static bool read_fixed_bodies(const Input *input, Frame *fixed, Error *error) {
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, input, 0, error);
    for (size_t i = 0; ok && i < interpolator.frame.states.count; i++)
        if (input->model.bodies.items[interpolator.frame.states.items[i].id].fixed)
            ARRAY_PUSH(fixed->states, interpolator.frame.states.items[i]);
    interpolator_free(&interpolator);
    return ok;
}

static bool scan(Scout *scout, const Frame *fixed, Error *error) {
    const Input *input = scout->input;
    scout->survey = survey_begin(&input->scene, &input->model, fixed);
    scout->surveying = true;
    if (!interpolator_scan(input, see, scout, error))
        return false;
    scout->surveying = false;
    if (scout->zoom)
        cell_zoom_finish(scout->zoom, input->keyframes.keyframes.count);
    if (scout->zoom && scout->zoom->count) {
        scout->framing = framing_begin_brief(&input->scene, scout->framing.brief);
        return interpolator_scan(input, see_unzoomed, scout, error);
    }
    scout->framing.moves = survey_saw_motion(&scout->survey);
    return !framing_revise(&scout->framing, survey_zone(&scout->survey), &input->model, fixed) ||
           interpolator_scan(input, see, scout, error);
}

bool scout_stance(const Input *input, Brief brief, const Route *route, double reach,
                  CameraPose *stance, CellZoom *zoom, Error *error) {
    Scout scout = {.input = input, .route = route, .reach = reach, .zoom = zoom};
    if (brief.travels)
        scout.origin = route_smoothed(route, input->start_time, reach);
    scout.framing = framing_begin_brief(&input->scene, brief);
    Frame fixed = {0};
    bool ok =
        (vec3_is_given(brief.stance.position) && vec3_is_given(brief.stance.look_at)) ||
        ((brief.travels || read_fixed_bodies(input, &fixed, error)) && scan(&scout, &fixed, error));
    ok = ok && (framing_finish(&scout.framing, &input->model, &fixed, stance, error) ||
                FAIL_PREFIXED(error, "%s: ", input->name));
    free(scout.survey.ranges.items);
    frame_free(&scout.part);
    frame_free(&fixed);
    return ok;
}
