#include "tools/export/body_track.h"

#include "core/model/piece.h"

// Along each axis, at keyframes and bounces, m.
#define POSITION_TOLERANCE 0.25e-3

// Between them, for a body of ordinary size, m.
#define PATH_TOLERANCE 0.5e-3

// One body between two keyframes.
typedef struct {
    const RunDesc *desc;
    double start_time;
    BodyState start, end;
    Frame next; // borrows the later keyframe, with only this body's bounces
} Interval;

static double radius_of(const Body *body) {
    return body->shape.kind == SHAPE_PLANE ? 10 : shape_bounding_radius(body->shape);
}

// Small bodies are seen from near, and so need more.
Tolerance body_key_tolerance(const Body *body, double metres) {
    double radius = radius_of(body);
    double length = scalar_min(POSITION_TOLERANCE / scalar_max(metres, 1), radius / 200);
    return (Tolerance){length, scalar_clamp(length / radius, 2.5e-4, 2e-3)};
}

// Between snapshots the path is only a guess.
static Tolerance path_tolerance(const Body *body, bool is_snapshot) {
    double radius = radius_of(body);
    double length =
        is_snapshot ? radius / 20 : scalar_clamp(PATH_TOLERANCE, radius / 2000, radius / 50);
    return (Tolerance){length, scalar_max(length / radius, 2e-3)};
}

static Pose pose_in_interval(const void *context, double time) {
    const Interval *interval = context;
    const Body *body = &interval->desc->model.bodies.items[interval->end.id];
    if (body->driven)
        return body_state_driven(body, &interval->desc->scene, interval->end, interval->next.time,
                                 time)
            .pose;
    BodyState state = interval->start;
    frame_interpolate(&(Frame){interval->start_time, .states = {&state, 1, 1}}, &interval->next,
                      time);
    return state.pose;
}

static void select_bounces(Frame *frame, uint32_t id) {
    Bounce *bounces = frame->bounces.items;
    size_t first = 0, count = frame->bounces.count;
    for (size_t end = count; first < end;) {
        size_t middle = (first + end) / 2;
        if (bounces[middle].id < id)
            first = middle + 1;
        else
            end = middle;
    }
    frame->bounces.count = 0;
    while (first + frame->bounces.count < count && bounces[first + frame->bounces.count].id == id)
        frame->bounces.count++;
    frame->bounces.items = frame->bounces.count ? bounces + first : NULL;
}

// How often a second the motion must be sampled, so that no spin or shake is aliased.
static double sample_rate(const Interval *interval, const PoseTrack *track, Twist a, Twist b) {
    const Drive *drive =
        body_drive(&interval->desc->model.bodies.items[interval->end.id], &interval->desc->scene);
    double spin = scalar_max(vec3_length(a.spin), vec3_length(b.spin));
    double shakes = drive && drive->shake ? 4 * drive->shake->frequency : 0;
    // No tolerance allows less than a third of a radian a key.
    return spin * (interval->next.time - interval->start_time) < 0.3
               ? shakes
               : scalar_max(shakes, 1.1 * spin / key_curve_max_turn(track->rotation.tolerance));
}

static void follow_interval(PoseTrack *track, const Interval *interval) {
    const Frame *next = &interval->next;
    const Body *body = &interval->desc->model.bodies.items[interval->end.id];
    Motion motion = {pose_in_interval, interval, path_tolerance(body, next->is_snapshot)};
    double instant = track->clock->instant;
    Twist twist = interval->start.motion;
    for (size_t i = 0; i < next->bounces.count; i++) {
        const Bounce *bounce = &next->bounces.items[i];
        double span = bounce->time - track->time;
        if (span >= instant && bounce->time <= next->time - 4 * instant)
            pose_track_follow(track, &motion, bounce->time, bounce->pose,
                              span * sample_rate(interval, track, twist, bounce->before));
        twist = bounce->time <= next->time - 4 * instant ? bounce->after : twist;
    }
    pose_track_follow(track, &motion, next->time, interval->end.pose,
                      (next->time - track->time) *
                          sample_rate(interval, track, twist, interval->end.motion));
}

static bool is_at_rest(const BodyState *state) {
    return vec3_is_zero(state->motion.velocity) && vec3_is_zero(state->motion.spin);
}

void body_track_add(PoseTrack *track, const RunDesc *desc, const Frame *previous,
                    const Frame *frame, const BodyState *state) {
    const BodyState *before = frame_find(previous, state->id);
    Interval interval = {desc, previous->time, before ? *before : *state, *state, *frame};
    interval.next.states.items = &interval.end;
    interval.next.states.count = 1;
    interval.next.joint_soft = (JointSoftState){0};
    select_bounces(&interval.next, state->id);
    const Body *body = &desc->model.bodies.items[state->id];
    const Bounce *first = interval.next.bounces.items;
    bool enters_early = !before && first && first->time < frame->time - 4 * track->clock->instant;
    double size = body->shape.kind == SHAPE_SPHERE ? state->radius : 1;
    if (enters_early) {
        pose_track_resize(track, first->time, size);
        pose_track_add(track, first->time, first->pose);
    }
    if (enters_early ||
        (before && (first || body->driven || !is_at_rest(before) || !is_at_rest(state) ||
                    !vec3_is_zero(vec3_sub(before->pose.position, state->pose.position)))))
        follow_interval(track, &interval);
    else
        pose_track_add(track, frame->time, state->pose);
    pose_track_resize(track, frame->time, size);
}

// A body that breaks goes just as its pieces come.
void body_track_hide(PoseTrack *track, const RunDesc *desc, const Frame *previous,
                     const Frame *frame, uint32_t id) {
    const BodyState *before = frame_find(previous, id);
    const Bounce *end = before ? frame_find_break(frame, id) : NULL;
    double margin = 4 * track->clock->instant;
    Frame until = *frame;
    if (end && end->time < frame->time - margin)
        until.time = end->time;
    if (end && until.time >= previous->time + margin) {
        BodyState state = *before;
        state.pose = end->pose;
        state.motion = end->before;
        body_track_add(track, desc, previous, &until, &state);
    } else if (before && !end) {
        pose_track_add(track, frame->time, before->pose);
    }
    pose_track_resize(track, until.time, 0);
}
