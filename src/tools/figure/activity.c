#include "tools/figure/activity.h"

#include "animation/events.h"
#include "animation/time_series.h"
#include "run/interpolator.h"

// "Before" is this share of the way back from the first impact to the start.
#define LEAD 0.125

#define SETTLED_SHARE 0.99

const char *const BEAT_NAMES[BEATS] = {
    "start",          "before", "first impact", "first collision", "first contact",
    "hardest impact", "peak",   "rest",         "after",           "end"};

bool subjects_find(const Study *study, const Input *input, Subjects *subjects, Error *error) {
    const Phrases *names = &study->request->bodies;
    ARRAY_RESIZE(*subjects, names->count);
    for (size_t i = 0; i < names->count; i++)
        if (!time_series_find_body(input, names->items[i], &subjects->items[i], error))
            return false;
    return true;
}

bool subjects_have(const Subjects *subjects, const Model *model, uint32_t id) {
    for (size_t i = 0; i < subjects->count; i++)
        if (target_has(subjects->items[i], id))
            return true;
    return !subjects->count && !model->bodies.items[id].fixed;
}

typedef struct {
    const Input *input;
    const Subjects *subjects;
    Story *story;
    Pose *poses; // by id, in the keyframe before
    bool *has_entered;
    double *travel;
    Points speeds, heights; // means
    bool knows_impacts;
} Reader;

// In diameters. A ball that turns looks much the same, so only other shapes count their turning.
static double stride(Shape shape, Pose from, Pose to) {
    Vec3 axes = {0};
    for (int axis = 0; shape.kind != SHAPE_SPHERE && axis < 3; axis++)
        axes = vec3_max(axes, vec3_abs(vec3_sub(quat_rotate(from.orientation, vec3_axis(axis)),
                                                quat_rotate(to.orientation, vec3_axis(axis)))));
    return vec3_distance(from.position, to.position) / (2 * shape_outer_radius(shape)) +
           vec3_greatest(axes) / 2;
}

static bool see(void *context, const Frame *frame, Error *error) {
    (void)error;
    Reader *reader = context;
    const Model *model = &reader->input->model;
    Vec3 up = vec3_unit(vec3_negate(reader->input->scene.physics.gravity));
    double count = 0, speed = 0, height = 0, gone = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        if (body->fixed || !subjects_have(reader->subjects, model, state->id))
            continue;
        Pose *before = &reader->poses[state->id];
        double step = !reader->has_entered[state->id]
                          ? 0
                          : stride(state_shape(state, body), *before, state->pose);
        step = isfinite(step) ? step : 0;
        *before = state->pose;
        reader->has_entered[state->id] = true;
        reader->travel[state->id] += step;
        gone += step;
        speed += vec3_length(state->motion.velocity);
        height += vec3_dot(state->pose.position, up);
        count++;
    }
    Points *progress = &reader->story->progress;
    gone += progress->count ? progress->items[progress->count - 1].y : 0;
    ARRAY_PUSH(*progress, (Point){frame->time, gone});
    ARRAY_PUSH(reader->speeds, (Point){frame->time, speed});
    ARRAY_PUSH(reader->heights, (Point){frame->time, count > 0 ? height / count : NAN});
    reader->knows_impacts &= frame->knows_impacts;
    return true;
}

static bool find_events(const Reader *reader, Error *error) {
    static const Beat beats[] = {BEAT_REST, BEAT_FIRST_IMPACT, BEAT_FIRST_COLLISION,
                                 BEAT_FIRST_CONTACT, BEAT_HARDEST_IMPACT};
    size_t kinds = reader->knows_impacts ? COUNT_OF(beats) : 1;
    size_t subjects = reader->subjects->count ? reader->subjects->count : 1;
    Event *events = memory_new(kinds * subjects, sizeof *events);
    for (size_t i = 0; i < kinds * subjects; i++)
        events[i] = (Event){
            event_from_name(BEAT_NAMES[beats[i % kinds]]),
            reader->subjects->count ? reader->subjects->items[i / kinds] : TARGET_ANY, TARGET_ANY};
    bool ok = events_find(reader->input, events, kinds * subjects, error);
    // The earliest of any subject's, but all must rest.
    for (size_t i = 0; i < kinds * subjects; i++) {
        double *time = &reader->story->times[beats[i % kinds]], found = events[i].time;
        *time = i < kinds                       ? found
                : beats[i % kinds] != BEAT_REST ? fmin(*time, found)
                : isnan(*time + found)          ? NAN
                                                : fmax(*time, found);
    }
    free(events);
    return ok;
}

// The top of a lone body's highest flight, or NaN.
static double find_apex(const Points *heights) {
    const Point *at = heights->items, *best = NULL;
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < heights->count; i++) {
        lowest = fmin(lowest, at[i].y);
        highest = fmax(highest, at[i].y);
        if (i > 0 && i + 1 < heights->count && at[i].y > at[i - 1].y && at[i].y >= at[i + 1].y &&
            (!best || at[i].y > best->y + 1e-3 * (highest - lowest)))
            best = &at[i];
    }
    return best && best->y - lowest > scalar_max(0.01 * (highest - lowest), 1e-4) ? best->x : NAN;
}

// The earliest of several that differ only by rounding.
static double find_greatest(const Points *values, double from) {
    Point best = {from, -1};
    for (size_t i = 0; i < values->count; i++)
        if (values->items[i].x >= from && values->items[i].y > best.y * (1 + 1e-5))
            best = values->items[i];
    return best.x;
}

// An automatic camera makes room, so there the striker is shown well clear of its target.
static double find_before(const Input *input, const Story *story) {
    double impact = story->times[BEAT_FIRST_IMPACT];
    if (isnan(impact))
        return input->start_time;
    double before = impact - LEAD * (impact - input->start_time);
    if (!story->actors || vec3_is_given(input->scene.camera.position))
        return before;
    double progress = points_value_at(&story->progress, impact) - 1 / (double)story->actors;
    return scalar_min(before, story_time_of(story, progress));
}

static void conclude(const Reader *reader) {
    const Input *input = reader->input;
    Story *story = reader->story;
    double *times = story->times, farthest = 0;
    for (size_t id = 0; id < input->model.bodies.count; id++)
        farthest = scalar_max(farthest, reader->travel[id]);
    for (size_t id = 0; id < input->model.bodies.count; id++)
        story->actors += reader->travel[id] > 0.01 * farthest;
    for (size_t i = 0; story->actors && i < story->progress.count; i++)
        story->progress.items[i].y /= (double)story->actors;
    times[BEAT_START] = input->start_time;
    times[BEAT_END] = input->end_time;
    times[BEAT_AFTER] = number_or(times[BEAT_REST], input->end_time);
    double impact = times[BEAT_FIRST_IMPACT];
    times[BEAT_BEFORE] = find_before(input, story);
    times[BEAT_PEAK] =
        number_or(story->actors == 1 ? find_apex(&reader->heights) : NAN,
                  find_greatest(&reader->speeds, number_or(impact, input->start_time)));
    double all = story_progress_at(story, input->end_time);
    story->settled = all > 1e-3 ? story_time_of(story, SETTLED_SHARE * all) : input->end_time;
    if (story->settled - input->start_time > 0.9 * (input->end_time - input->start_time))
        story->settled = input->end_time;
}

bool story_read(Story *story, const Input *input, const Subjects *subjects, Error *error) {
    *story = (Story){0};
    for (Beat beat = 0; beat < BEATS; beat++)
        story->times[beat] = NAN;
    size_t bodies = input->model.bodies.count;
    Reader reader = {input,
                     subjects,
                     story,
                     memory_new(bodies, sizeof(Pose)),
                     memory_new(bodies, sizeof(bool)),
                     memory_new(bodies, sizeof(double)),
                     .knows_impacts = true};
    bool ok = interpolator_scan(input, see, &reader, error) && find_events(&reader, error);
    if (ok)
        conclude(&reader);
    free(reader.poses);
    free(reader.has_entered);
    free(reader.travel);
    free(reader.speeds.items);
    free(reader.heights.items);
    return ok;
}

double story_progress_at(const Story *story, double time) {
    size_t i = 0;
    while (i + 1 < story->progress.count && story->progress.items[i].x < time)
        i++;
    return story->progress.items[i].y;
}

double story_time_of(const Story *story, double progress) {
    size_t i = 0;
    while (i + 1 < story->progress.count && story->progress.items[i].y < progress)
        i++;
    return story->progress.items[i].x;
}
