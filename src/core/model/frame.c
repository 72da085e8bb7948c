// Keyframe interpolation: cubic Hermite for positions, nlerp for orientations.
#include "core/model/frame.h"

#include "core/model/cell_flip.h"
#include "core/model/orbit.h"
#include "core/model/piece.h"

// rad between two knots. Up to here a cubic follows a circle to 0.3% of its radius.
#define MAX_CUBIC_ANGLE 1.0

typedef struct {
    double time;
    Pose pose;
    Twist motion;
} Knot;

HermitePoint hermite_interpolate(HermitePoint from, HermitePoint to, double time) {
    double span = to.time - from.time, elapsed = time - from.time, s = elapsed / span;
    Vec3 v0 = from.velocity, v1 = to.velocity;
    Vec3 mean = vec3_scale(vec3_sub(to.position, from.position), 1 / span);
    Vec3 quadratic = vec3_sub(vec3_scale(mean, 3), vec3_add_scaled(v1, v0, 2));
    Vec3 cubic = vec3_add_scaled(vec3_add(v0, v1), mean, -2);
    Vec3 slope = vec3_add_scaled(v0, vec3_add_scaled(quadratic, cubic, s), s);
    return (HermitePoint){
        time, vec3_add_scaled(from.position, slope, elapsed),
        vec3_add_scaled(v0, vec3_add_scaled(vec3_scale(quadratic, 2), cubic, 3 * s), s)};
}

// The pivot that the body circles too fast for a cubic to follow, in its own axes, or else zero.
static Vec3 fast_pivot(const Knot *from, const Knot *to) {
    double span = to->time - from->time;
    Vec3 rotation = vec3_scale(vec3_add(from->motion.spin, to->motion.spin), span / 2);
    if (vec3_dot(rotation, rotation) <= MAX_CUBIC_ANGLE * MAX_CUBIC_ANGLE)
        return vec3_splat(0);
    PathSpan path = {vec3_sub(to->pose.position, from->pose.position),
                     {vec3_scale(from->motion.velocity, span), vec3_scale(from->motion.spin, span)},
                     {vec3_scale(to->motion.velocity, span), vec3_scale(to->motion.spin, span)}};
    Vec3 arm = orbit_arm(&path, vec3_normalize(rotation), true);
    return vec3_is_zero(arm)
               ? arm
               : quat_unrotate(quat_integrate(from->pose.orientation, vec3_scale(rotation, 0.5)),
                               vec3_negate(arm));
}

// Makes the position and velocity those of another point of the body, given in its axes.
static void move_origin(Pose *pose, Twist *motion, Vec3 point) {
    if (vec3_is_zero(point))
        return;
    Vec3 offset = quat_rotate(pose->orientation, point);
    pose->position = vec3_add(pose->position, offset);
    motion->velocity = vec3_add(motion->velocity, vec3_cross(motion->spin, offset));
}

static void interpolate(Knot from, Knot to, double time, BodyState *state) {
    Vec3 pivot = fast_pivot(&from, &to);
    move_origin(&from.pose, &from.motion, pivot);
    move_origin(&to.pose, &to.motion, pivot);
    HermitePoint point =
        hermite_interpolate((HermitePoint){from.time, from.pose.position, from.motion.velocity},
                            (HermitePoint){to.time, to.pose.position, to.motion.velocity}, time);
    state->pose.position = point.position;
    state->motion.velocity = point.velocity;
    // The spin is integrated from each end, so more than half a turn per tick comes out right. The
    // two results are blended by smoothstep, which keeps the angular velocity continuous.
    double elapsed = time - from.time, s = elapsed / (to.time - from.time);
    Vec3 spin = vec3_lerp(from.motion.spin, to.motion.spin, s);
    Quat forward = quat_integrate(from.pose.orientation,
                                  vec3_scale(vec3_add(from.motion.spin, spin), elapsed / 2));
    Quat backward = quat_integrate(
        to.pose.orientation, vec3_scale(vec3_add(to.motion.spin, spin), (time - to.time) / 2));
    state->pose.orientation = quat_nlerp(forward, backward, s * s * (3 - 2 * s));
    state->motion.spin = spin;
    move_origin(&state->pose, &state->motion, vec3_negate(pivot));
}

static int compare_id_with_crossing(const void *id, const void *crossing) {
    uint64_t wanted = *(const uint32_t *)id, found = ((const Crossing *)crossing)->id;
    return (wanted > found) - (wanted < found);
}

Vec3 frame_images(const Frame *frame, uint32_t id, Vec3 from, Vec3 to) {
    const Crossing *known = frame->crossings.count
                                ? bsearch(&id, frame->crossings.items, frame->crossings.count,
                                          sizeof *known, compare_id_with_crossing)
                                : NULL;
    return known ? known->images : cell_minimum_image(&frame->cell, from, to);
}

// Whether the velocities at both ends account for the move, as they do along a gentle curve.
static bool is_smooth(Vec3 mean, Vec3 start, Vec3 end) {
    double bend = vec3_distance(start, end);
    return bend <= vec3_length(mean) &&
           vec3_distance(mean, vec3_lerp(start, end, 0.5)) <= bend / 10;
}

// A snapshot's velocities may belong to a vibration or a bounce, and a curve that matched them
// would swing through the neighbours. Then the body goes straight, and turns the short way.
static void interpolate_snapshots(Knot from, Knot to, const Frame *next, double time,
                                  BodyState *state) {
    Vec3 start = from.pose.position, end = to.pose.position;
    Vec3 images = next->cell.wraps ? frame_images(next, state->id, start, end) : vec3_splat(0);
    if (!vec3_is_zero(images))
        to.pose.position = vec3_add(end, cell_translation(&next->cell, images));
    double span = to.time - from.time, fraction = (time - from.time) / span;
    interpolate(from, to, time, state);
    Vec3 mean = vec3_scale(vec3_sub(to.pose.position, start), 1 / span);
    if (!is_smooth(mean, from.motion.velocity, to.motion.velocity)) {
        state->pose.position = vec3_lerp(start, to.pose.position, fraction);
        state->motion.velocity = vec3_lerp(from.motion.velocity, to.motion.velocity, fraction);
    }
    Quat spun = quat_integrate(from.pose.orientation,
                               vec3_scale(vec3_add(from.motion.spin, to.motion.spin), span / 2));
    bool is_unrotated = fabs(quat_dot(from.pose.orientation, to.pose.orientation)) >= 1;
    if (is_unrotated || fabs(quat_dot(spun, to.pose.orientation)) < 0.99)
        state->pose.orientation = quat_nlerp(from.pose.orientation, to.pose.orientation, fraction);
    state->pose.position = cell_wrap(&next->cell, images, state->pose.position);
}

static int compare_id_with_state(const void *id, const void *state) {
    uint32_t wanted = *(const uint32_t *)id, found = ((const BodyState *)state)->id;
    return (wanted > found) - (wanted < found);
}

BodyState *frame_find(const Frame *frame, uint32_t id) {
    if (id < frame->states.count && frame->states.items[id].id == id)
        return &frame->states.items[id];
    return frame->states.count ? bsearch(&id, frame->states.items, frame->states.count,
                                         sizeof(BodyState), compare_id_with_state)
                               : NULL;
}

static int compare_states(const void *a, const void *b) {
    return compare_id_with_state(&((const BodyState *)a)->id, b);
}

// Adds the bodies that have entered by `time`. They show the next keyframe's colour and size; one
// that has broken by then gets no radius.
static void add_spawned_bodies(Frame *frame, const Frame *next, double time) {
    Frame before = *frame;
    for (size_t i = 0; i < next->bounces.count; i++) {
        const Bounce *desc_index = &next->bounces.items[i];
        before.states.items = frame->states.items;
        if ((i > 0 && desc_index[-1].id == desc_index->id) || desc_index->time > time ||
            frame_find(&before, desc_index->id))
            continue;
        const BodyState *state = frame_find(next, desc_index->id);
        ARRAY_PUSH(frame->states,
                   state ? *state : (BodyState){.id = desc_index->id, .tint = TINT_NONE});
    }
    if (frame->states.count > before.states.count)
        qsort(frame->states.items, frame->states.count, sizeof(BodyState), compare_states);
}

static void interpolate_cell(Cell *cell, const Cell *next, double fraction) {
    if (!cell_exists(cell) || !cell_exists(next) || cell_equal(cell, next))
        return;
    cell->origin = vec3_lerp(cell->origin, next->origin, fraction);
    for (int edge = 0; edge < 3; edge++)
        cell->edges[edge] = vec3_lerp(cell->edges[edge], next->edges[edge], fraction);
}

// Until the keyframe at which a cell is flipped, it goes on shearing. The result borrows from
// `next`.
static Frame undo_flip(const Frame *next, const Mat3 *flip) {
    Frame unflipped = *next;
    unflipped.crossings.count = 0;
    for (int edge = 0; edge < 3; edge++)
        unflipped.cell.edges[edge] = cell_translation(&next->cell, flip->column[edge]);
    return unflipped;
}

// The image of `to` that is nearest to `from`.
static Vec3 nearest_image(const Cell *cell, Vec3 from, Vec3 to) {
    for (int edge = 0; edge < 3; edge++)
        if (cell->wraps >> edge & 1)
            to = vec3_add_scaled(
                to, cell->edges[edge],
                floor(vec3_dot(vec3_sub(from, to), cell_reciprocal(cell, edge)) + 0.5));
    return to;
}

static void drop_broken_bodies(Frame *frame, const Frame *next, double time) {
    size_t kept = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        uint32_t id = frame->states.items[i].id;
        const Bounce *end = frame_find(next, id) ? NULL : frame_find_break(next, id);
        if (!end || time < end->time)
            frame->states.items[kept++] = frame->states.items[i];
    }
    frame->states.count = kept;
}

void frame_interpolate(Frame *frame, const Frame *next, double time) {
    Mat3 flip;
    Frame unflipped;
    bool is_flipped = cell_find_flip(&frame->cell, &next->cell, &flip);
    if (is_flipped) {
        unflipped = undo_flip(next, &flip);
        next = &unflipped;
    }
    add_spawned_bodies(frame, next, time);
    size_t match = 0, bounce = 0;
    bool any_broken = false;
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        while (match < next->states.count && next->states.items[match].id < state->id)
            match++;
        bool vanishes = match == next->states.count || next->states.items[match].id != state->id;
        const Bounce *exit = vanishes ? frame_find_break(next, state->id) : NULL;
        any_broken |= exit != NULL;
        if (vanishes && !(exit && time < exit->time))
            continue; // unless it has broken, it waits here until the next keyframe
        const BodyState *end = vanishes ? state : &next->states.items[match];
        Knot from = {frame->time, state->pose, state->motion};
        Knot to = {next->time, end->pose, end->motion};
        if (is_flipped)
            to.pose.position = nearest_image(&next->cell, from.pose.position, to.pose.position);
        for (; bounce < next->bounces.count && next->bounces.items[bounce].id <= state->id;
             bounce++) {
            const Bounce *bend = &next->bounces.items[bounce];
            if (bend->id == state->id && bend->time <= time)
                from = (Knot){bend->time, bend->pose, bend->after};
            else if (bend->id == state->id && bend->time <= to.time)
                to = (Knot){bend->time, bend->pose, bend->before};
        }
        if (next->is_snapshot)
            interpolate_snapshots(from, to, next, time, state);
        else
            interpolate(from, to, time, state);
    }
    if (any_broken)
        drop_broken_bodies(frame, next, time);
    joint_soft_interpolate(&frame->joint_soft, frame->time, &next->joint_soft, next->time, time);
    interpolate_cell(&frame->cell, &next->cell, (time - frame->time) / (next->time - frame->time));
    frame->time = time;
    frame->bounces.count = frame->crossings.count = frame->impacts.count = 0;
}

BodyState body_state_driven(const Body *body, const Scene *scene, BodyState state, double from,
                            double time) {
    DriveState driven =
        drive_state(body_drive(body, scene), body_start_pose(body, scene, state.pose, from),
                    shape_centre(body->shape), time);
    state.pose = driven.pose;
    state.motion = driven.motion;
    return state;
}

void frame_free(Frame *frame) {
    free(frame->states.items);
    free(frame->bounces.items);
    free(frame->impacts.items);
    free(frame->contact_forces.items);
    free(frame->records.items);
    free(frame->bonds.items);
    free(frame->is_faded.items);
    free(frame->values.items);
    free(frame->crossings.items);
    free(frame->faces.items);
    joint_soft_free(&frame->joint_soft);
    *frame = (Frame){0};
}
