// One pass over the keyframes, then a search for events.
#include "animation/activity.h"

#include "animation/events.h"
#include "run/interpolator.h"

// The "before" event precedes the first impact by this fraction of the time since the start.
#define BEFORE_FRACTION 0.125

#define SETTLED_FRACTION 0.99

const char *const RUN_EVENT_NAMES[RUN_EVENT_COUNT] = {
    "start",         "before",         "first impact", "first collision",
    "first contact", "hardest impact", "first break",  "peak",
    "rest",          "after",          "end"};

typedef struct {
    const Run *run;
    const Subjects *selection;
    RunActivity *activity;
    Pose *poses; // by body id, at the previous keyframe
    bool *has_pose;
    double *body_travel;    // by body id, diameters
    Points speeds, heights; // total speed and mean height, by keyframe
    bool has_impact_records;
} ActivityScan;

// Surface travel between two poses, in diameters. A sphere's rotation is barely visible, so it does
// not count.
static double surface_travel(Shape shape, Pose from, Pose to) {
    Vec3 axes = {0};
    for (int axis = 0; shape.kind != SHAPE_SPHERE && axis < 3; axis++)
        axes = vec3_max(axes, vec3_abs(vec3_sub(quat_rotate(from.orientation, vec3_axis(axis)),
                                                quat_rotate(to.orientation, vec3_axis(axis)))));
    return vec3_distance(from.position, to.position) / (2 * shape_bounding_radius(shape)) +
           vec3_max_component(axes) / 2;
}

static bool scan_frame(void *context, const Frame *frame, Error *error) {
    (void)error;
    ActivityScan *scan = context;
    const Model *model = &scan->run->desc.model;
    Vec3 up = vec3_normalize(vec3_negate(scan->run->desc.scene.physics.gravity));
    double count = 0, speed = 0, height = 0, distance = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        if (body_is_scenery(body) || !subjects_have(scan->selection, state->id))
            continue;
        Pose *before = &scan->poses[state->id];
        // A jump across a periodic cell is no travel.
        Vec3 images = frame_images(frame, state->id, before->position, state->pose.position);
        before->position = vec3_sub(before->position, cell_translation(&frame->cell, images));
        double step = !scan->has_pose[state->id]
                          ? 0
                          : surface_travel(body_state_shape(state, body), *before, state->pose);
        step = isfinite(step) ? step : 0;
        *before = state->pose;
        scan->has_pose[state->id] = true;
        scan->body_travel[state->id] += step;
        distance += step;
        speed += vec3_length(state->motion.velocity);
        height += vec3_dot(state->pose.position, up);
        count++;
    }
    Points *travel = &scan->activity->travel;
    distance += travel->count ? travel->items[travel->count - 1].y : 0;
    ARRAY_PUSH(*travel, (Point){frame->time, distance});
    ARRAY_PUSH(scan->speeds, (Point){frame->time, speed});
    ARRAY_PUSH(scan->heights, (Point){frame->time, count > 0 ? height / count : NAN});
    scan->has_impact_records &= frame->has_impact_records;
    return true;
}

static bool find_events(const ActivityScan *scan, Error *error) {
    static const RunEvent searched[] = {
        RUN_EVENT_REST,          RUN_EVENT_FIRST_IMPACT,   RUN_EVENT_FIRST_COLLISION,
        RUN_EVENT_FIRST_CONTACT, RUN_EVENT_HARDEST_IMPACT, RUN_EVENT_FIRST_BREAK};
    size_t kinds = scan->has_impact_records ? COUNT_OF(searched) : 1;
    size_t targets = scan->selection->count ? scan->selection->count : 1;
    Event *events = memory_new(kinds * targets, sizeof *events);
    for (size_t i = 0; i < kinds * targets; i++)
        events[i] = (Event){event_from_name(RUN_EVENT_NAMES[searched[i % kinds]]),
                            scan->selection->count ? scan->selection->items[i / kinds] : TARGET_ANY,
                            TARGET_ANY};
    bool ok = events_find(scan->run, events, kinds * targets, error);
    // Take the earliest over the selection, except for rest, which needs every body.
    for (size_t i = 0; i < kinds * targets; i++) {
        double *time = &scan->activity->event_times[searched[i % kinds]], found = events[i].time;
        *time = i < kinds                               ? found
                : searched[i % kinds] != RUN_EVENT_REST ? fmin(*time, found)
                : isnan(*time + found)                  ? NAN
                                                        : fmax(*time, found);
    }
    free(events);
    return ok;
}

// Time of a single body's highest apex, or NaN.
static double find_apex(const Points *heights) {
    const Point *at = heights->items, *best = NULL;
    double min_height = INFINITY, max_height = -INFINITY;
    for (size_t i = 0; i < heights->count; i++) {
        min_height = fmin(min_height, at[i].y);
        max_height = fmax(max_height, at[i].y);
        if (i > 0 && i + 1 < heights->count && at[i].y > at[i - 1].y && at[i].y >= at[i + 1].y &&
            (!best || at[i].y > best->y + 1e-3 * (max_height - min_height)))
            best = &at[i];
    }
    return best && best->y - min_height > scalar_max(0.01 * (max_height - min_height), 1e-4)
               ? best->x
               : NAN;
}

// Time of the maximum; the earliest of those that differ only by rounding.
static double find_max_time(const Points *values, double from) {
    Point best = {from, -1};
    for (size_t i = 0; i < values->count; i++)
        if (values->items[i].x >= from && values->items[i].y > best.y * (1 + 1e-5))
            best = values->items[i];
    return best.x;
}

// An automatic camera widens to fit, so it can show the projectile well clear of its target.
static double find_before(const Run *run, const RunActivity *activity) {
    double impact = activity->event_times[RUN_EVENT_FIRST_IMPACT];
    if (isnan(impact))
        return run->desc.start_time;
    double before = impact - BEFORE_FRACTION * (impact - run->desc.start_time);
    if (!activity->moving_count || vec3_is_given(run->desc.scene.camera.position))
        return before;
    double travel = points_value_at(&activity->travel, impact) - 1 / (double)activity->moving_count;
    return scalar_min(before, activity_time_at_travel(activity, travel));
}

static void finish_scan(const ActivityScan *scan) {
    const Run *run = scan->run;
    RunActivity *activity = scan->activity;
    double *times = activity->event_times, max_travel = 0;
    for (size_t id = 0; id < run->desc.model.bodies.count; id++)
        max_travel = scalar_max(max_travel, scan->body_travel[id]);
    for (size_t id = 0; id < run->desc.model.bodies.count; id++)
        activity->moving_count += scan->body_travel[id] > 0.01 * max_travel;
    for (size_t i = 0; activity->moving_count && i < activity->travel.count; i++)
        activity->travel.items[i].y /= (double)activity->moving_count;
    times[RUN_EVENT_START] = run->desc.start_time;
    times[RUN_EVENT_END] = run->desc.end_time;
    times[RUN_EVENT_AFTER] = number_or(times[RUN_EVENT_REST], run->desc.end_time);
    double impact = times[RUN_EVENT_FIRST_IMPACT];
    times[RUN_EVENT_BEFORE] = find_before(run, activity);
    times[RUN_EVENT_PEAK] =
        number_or(activity->moving_count == 1 ? find_apex(&scan->heights) : NAN,
                  find_max_time(&scan->speeds, number_or(impact, run->desc.start_time)));
    double total = activity_travel_at(activity, run->desc.end_time);
    activity->settled = total > 1e-3 ? activity_time_at_travel(activity, SETTLED_FRACTION * total)
                                     : run->desc.end_time;
    if (activity->settled - run->desc.start_time >
        0.9 * (run->desc.end_time - run->desc.start_time))
        activity->settled = run->desc.end_time;
}

bool activity_measure(RunActivity *activity, const Run *run, const Subjects *selection,
                      Error *error) {
    *activity = (RunActivity){0};
    for (RunEvent event = 0; event < RUN_EVENT_COUNT; event++)
        activity->event_times[event] = NAN;
    size_t bodies = run->desc.model.bodies.count;
    ActivityScan scan = {run,
                         selection,
                         activity,
                         memory_new(bodies, sizeof(Pose)),
                         memory_new(bodies, sizeof(bool)),
                         memory_new(bodies, sizeof(double)),
                         .has_impact_records = true};
    bool ok = interpolator_scan(run, scan_frame, &scan, error) && find_events(&scan, error);
    if (ok)
        finish_scan(&scan);
    free(scan.poses);
    free(scan.has_pose);
    free(scan.body_travel);
    free(scan.speeds.items);
    free(scan.heights.items);
    return ok;
}

double activity_travel_at(const RunActivity *activity, double time) {
    size_t i = 0;
    while (i + 1 < activity->travel.count && activity->travel.items[i].x < time)
        i++;
    return activity->travel.items[i].y;
}

double activity_time_at_travel(const RunActivity *activity, double travel) {
    size_t i = 0;
    while (i + 1 < activity->travel.count && activity->travel.items[i].y < travel)
        i++;
    return activity->travel.items[i].x;
}
