#include "animation/overlay/trails.h"

// More trails than this are a tangle, and more points take over 100 MB.
enum { MAX_TRACKS = 1000, MAX_POINTS = 2000000, MAX_HALVINGS = 4 };

void tracks_begin(Tracks *tracks, const Input *input, Target subject, double tolerance) {
    *tracks = (Tracks){.tolerance = tolerance};
    const Model *model = &input->model;
    for (uint32_t id = 0; id < model->bodies.count; id++)
        tracks->candidates += target_has(subject, id) && !model->bodies.items[id].fixed;
    size_t most = (size_t)scalar_clamp(MAX_POINTS / (double)input->keyframe_count, 8, MAX_TRACKS);
    size_t passed = 0;
    for (uint32_t id = 0; id < model->bodies.count; id++)
        if (target_has(subject, id) && !model->bodies.items[id].fixed &&
            passed++ * most >= tracks->chosen.count * tracks->candidates)
            ARRAY_PUSH(tracks->chosen, (Track){id, .latest.position.x = NAN});
}

// A body at rest needs only the first and the last of its points.
static void add_point(Track *track, double time, Vec3 point) {
    size_t count = track->points.count;
    if (count >= 2 && vec3_distance(point, track->points.items[count - 1]) == 0 &&
        vec3_distance(point, track->points.items[count - 2]) == 0) {
        track->times.items[count - 1] = time;
        return;
    }
    ARRAY_PUSH(track->times, time);
    ARRAY_PUSH(track->points, point);
}

static void add_curve(Track *track, HermitePoint from, HermitePoint to, double tolerance,
                      int halvings) {
    if (halvings && to.time > from.time) {
        HermitePoint middle = hermite_interpolate(from, to, (from.time + to.time) / 2);
        if (vec3_distance(middle.position, vec3_lerp(from.position, to.position, 0.5)) >
            tolerance) {
            add_curve(track, from, middle, tolerance, halvings - 1);
            add_curve(track, middle, to, tolerance, halvings - 1);
            return;
        }
    }
    add_point(track, to.time, to.position);
}

// Returns the first bounce after the body's own.
static size_t add_bounces(Track *track, const Frame *frame, size_t next, double tolerance) {
    for (; next < frame->bounces.count && frame->bounces.items[next].id <= track->id; next++) {
        const Bounce *bounce = &frame->bounces.items[next];
        if (bounce->id != track->id)
            continue;
        HermitePoint corner = {bounce->time, bounce->pose.position, bounce->before.velocity};
        add_curve(track, track->latest, corner, tolerance, MAX_HALVINGS);
        track->latest = (HermitePoint){corner.time, corner.position, bounce->after.velocity};
    }
    return next;
}

void tracks_add(Tracks *tracks, const Frame *frame) {
    size_t bounce = 0;
    for (size_t i = 0; i < tracks->chosen.count; i++) {
        Track *track = &tracks->chosen.items[i];
        const BodyState *state = frame_find(frame, track->id);
        bounce = add_bounces(track, frame, bounce, tracks->tolerance);
        HermitePoint next = {frame->time, state ? state->pose.position : vec3_splat(NAN),
                             state ? state->motion.velocity : vec3_splat(0)};
        if (vec3_is_given(track->latest.position) &&
            (!state ||
             !vec3_is_zero(frame_images(frame, track->id, track->latest.position, next.position))))
            add_point(track, frame->time, vec3_splat(NAN));
        if (state)
            add_curve(track, track->latest, next, tracks->tolerance,
                      frame->is_snapshot ? 0 : MAX_HALVINGS);
        track->latest = next;
    }
}

// How many of the points come no later than the time.
static size_t count_until(const Track *track, double time) {
    size_t low = 0;
    for (size_t step = (size_t)1 << 40; step; step /= 2)
        low += low + step <= track->times.count && track->times.items[low + step - 1] <= time ? step
                                                                                              : 0;
    return low;
}

// NaN outside the track.
static Vec3 point_at(const Track *track, size_t after, double time) {
    if (after == 0 || after == track->times.count)
        return vec3_splat(NAN);
    const double *times = track->times.items + after - 1;
    return vec3_lerp(track->points.items[after - 1], track->points.items[after],
                     (time - times[0]) / (times[1] - times[0]));
}

void track_between(const Track *track, double from, double to, const Vec3 *end, Polyline *line) {
    size_t first = count_until(track, from), last = count_until(track, to);
    line->count = 0;
    ARRAY_PUSH(*line, point_at(track, first, from));
    for (size_t i = first; i < last; i++)
        ARRAY_PUSH(*line, track->points.items[i]);
    Vec3 reached = point_at(track, last, to);
    ARRAY_PUSH(*line, end && vec3_is_given(reached) ? *end : reached);
}

void tracks_free(Tracks *tracks) {
    for (size_t i = 0; i < tracks->chosen.count; i++) {
        free(tracks->chosen.items[i].times.items);
        free(tracks->chosen.items[i].points.items);
    }
    free(tracks->chosen.items);
    *tracks = (Tracks){0};
}
