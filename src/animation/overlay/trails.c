// Flattens Hermite paths into polylines by adaptive subdivision.
#include "animation/overlay/trails.h"

#include "core/model/cell_flip.h"
#include "run/interpolator.h"

// More trails than this are unreadable, and more points take over 100 MB.
enum { MAX_TRAILS = 1000, MAX_POINTS = 2000000, MAX_SUBDIVISIONS = 4 };

static bool mark_present(void *context, const Frame *frame, Error *error) {
    (void)error;
    for (size_t i = 0; i < frame->states.count; i++)
        ((bool *)context)[frame->states.items[i].id] = true;
    return true;
}

bool trails_begin(Trails *trails, const Run *run, const Subjects *subjects, double tolerance,
                  Error *error) {
    *trails = (Trails){.desc = &run->desc, .tolerance = tolerance};
    const Model *model = &run->desc.model;
    bool *is_candidate = memory_new(model->bodies.count, sizeof *is_candidate);
    // Only a run with modifiers can leave a body out.
    bool ok = !run->modifiers || interpolator_scan(run, mark_present, is_candidate, error);
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        is_candidate[id] = (is_candidate[id] || !run->modifiers) && subjects_have(subjects, id) &&
                           !body_is_scenery(&model->bodies.items[id]);
        trails->candidates += is_candidate[id];
    }
    size_t max_count =
        (size_t)scalar_clamp(MAX_POINTS / (double)run->desc.keyframe_count, 8, MAX_TRAILS);
    size_t visited = 0;
    for (uint32_t id = 0; id < model->bodies.count; id++)
        if (is_candidate[id] &&
            visited++ * max_count >= trails->selected.count * trails->candidates)
            ARRAY_PUSH(trails->selected, (Trail){id, .latest.position.x = NAN});
    free(is_candidate);
    return ok;
}

// A body at rest needs only the first and the last of its points.
static void add_point(Trail *trail, double time, Vec3 point) {
    size_t count = trail->points.count;
    if (count >= 2 && vec3_distance(point, trail->points.items[count - 1]) == 0 &&
        vec3_distance(point, trail->points.items[count - 2]) == 0) {
        trail->times.items[count - 1] = time;
        return;
    }
    ARRAY_PUSH(trail->times, time);
    ARRAY_PUSH(trail->points, point);
}

static void add_curve(Trail *trail, HermitePoint from, HermitePoint to, double tolerance,
                      int depth) {
    if (depth && to.time > from.time) {
        HermitePoint middle = hermite_interpolate(from, to, (from.time + to.time) / 2);
        if (vec3_distance(middle.position, vec3_lerp(from.position, to.position, 0.5)) >
            tolerance) {
            add_curve(trail, from, middle, tolerance, depth - 1);
            add_curve(trail, middle, to, tolerance, depth - 1);
            return;
        }
    }
    add_point(trail, to.time, to.position);
}

// Returns the first bounce after the body's own.
static size_t add_bounces(Trail *trail, const Frame *frame, size_t next, double tolerance) {
    for (; next < frame->bounces.count && frame->bounces.items[next].id <= trail->id; next++) {
        const Bounce *bounce = &frame->bounces.items[next];
        if (bounce->id != trail->id)
            continue;
        HermitePoint corner = {bounce->time, bounce->pose.position, bounce->before.velocity};
        add_curve(trail, trail->latest, corner, tolerance, MAX_SUBDIVISIONS);
        trail->latest = (HermitePoint){corner.time, corner.position, bounce->after.velocity};
    }
    return next;
}

// A drive may turn round several times between keyframes.
static void add_drive(Trail *trail, const RunDesc *desc, const BodyState *state, double time) {
    const Body *body = &desc->model.bodies.items[trail->id];
    for (int step = (1 << MAX_SUBDIVISIONS) - 1; step >= 0; step--) {
        double then = time - (time - trail->latest.time) * step / (1 << MAX_SUBDIVISIONS);
        add_point(trail, then,
                  body_state_driven(body, &desc->scene, *state, time, then).pose.position);
    }
}

void trails_add(Trails *trails, const Frame *frame) {
    size_t bounce = 0;
    // Which boundaries a body crossed is not known across a flip.
    bool has_flipped = cell_find_flip(&trails->cell, &frame->cell, &(Mat3){0});
    trails->cell = frame->cell;
    for (size_t i = 0; i < trails->selected.count; i++) {
        Trail *trail = &trails->selected.items[i];
        const BodyState *state = frame_find(frame, trail->id);
        bounce = add_bounces(trail, frame, bounce, trails->tolerance);
        HermitePoint next = {frame->time, state ? state->pose.position : vec3_splat(NAN),
                             state ? state->motion.velocity : vec3_splat(0)};
        if (vec3_is_given(trail->latest.position) &&
            (!state || has_flipped ||
             !vec3_is_zero(frame_images(frame, trail->id, trail->latest.position, next.position))))
            add_point(trail, frame->time, vec3_splat(NAN));
        if (state && trail->times.count && trails->desc->model.bodies.items[trail->id].driven)
            add_drive(trail, trails->desc, state, frame->time);
        else if (state)
            add_curve(trail, trail->latest, next, trails->tolerance,
                      frame->is_snapshot ? 0 : MAX_SUBDIVISIONS);
        trail->latest = next;
    }
}

// How many of the points come no later than the time.
static size_t upper_bound(const Trail *trail, double time) {
    size_t low = 0;
    for (size_t step = (size_t)1 << 40; step; step /= 2)
        low += low + step <= trail->times.count && trail->times.items[low + step - 1] <= time ? step
                                                                                              : 0;
    return low;
}

// NaN outside the trail.
static Vec3 point_at(const Trail *trail, size_t after, double time) {
    if (after == 0 || after == trail->times.count)
        return vec3_splat(NAN);
    const double *times = trail->times.items + after - 1;
    return vec3_lerp(trail->points.items[after - 1], trail->points.items[after],
                     (time - times[0]) / (times[1] - times[0]));
}

void trail_between(const Trail *trail, double from, double to, const Vec3 *end, Polyline *line) {
    size_t first = upper_bound(trail, from), last = upper_bound(trail, to);
    line->count = 0;
    ARRAY_PUSH(*line, point_at(trail, first, from));
    for (size_t i = first; i < last; i++)
        ARRAY_PUSH(*line, trail->points.items[i]);
    Vec3 reached = point_at(trail, last, to);
    ARRAY_PUSH(*line, end && vec3_is_given(reached) ? *end : reached);
}

void trails_free(Trails *trails) {
    for (size_t i = 0; i < trails->selected.count; i++) {
        free(trails->selected.items[i].times.items);
        free(trails->selected.items[i].points.items);
    }
    free(trails->selected.items);
    *trails = (Trails){0};
}
