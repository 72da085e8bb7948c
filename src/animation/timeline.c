// Resolves the scene's speed ramps against the run's events, and counts the film's frames.
#include "animation/timeline.h"

#include "animation/events.h"
#include "core/model/input_limits.h"
#include "core/model/run_units.h"

#include <stdio.h>

enum { MAX_RAMPS = 1000 };

// In the order of the ramps, with each one's `at` before its `until`.
typedef ARRAY(Event) Events;

FrameRange range_shard(FrameRange range, long index, long count) {
    long start = range.count * index / count, end = range.count * (index + 1) / count;
    return (FrameRange){range_frame(range, start), end - start, range.step};
}

static bool list_events(const Input *input, const Ramp *ramp, Events *events, Error *error) {
    Target body, with;
    if (!target_find(&input->scene, &input->model, ramp->body, &body, error))
        return FAIL_PREFIXED(error, "body: ");
    if (!target_find(&input->scene, &input->model, ramp->with, &with, error))
        return FAIL_PREFIXED(error, "with: ");
    if (ramp->at.name)
        ARRAY_PUSH(*events, (Event){event_from_name(ramp->at.name), body, with, NAN});
    if (ramp->until.name)
        ARRAY_PUSH(*events, (Event){event_from_name(ramp->until.name), body, with, NAN});
    return true;
}

// What follows a ramp's time in a message. Ramps are in playback time if the file has no times.
typedef struct {
    char text[32];
} TimeSuffix;

static TimeSuffix time_suffix(const Input *input) {
    RunUnits units = run_units(&input->model);
    const char *unit = units.counter ? "s of playback" : units.time;
    TimeSuffix suffix = {""};
    if (unit)
        snprintf(suffix.text, sizeof suffix.text, " %s", unit);
    return suffix;
}

// Takes the next event's time if `when` names one. That is NaN before the run is simulated.
static bool take_time(const Input *input, const Ramp *ramp, NumberOrName when, const Events *events,
                      size_t *taken, double *time, Error *error) {
    *time = when.name && *taken < events->count ? events->items[(*taken)++].time : when.number;
    return !isnan(*time) || !input_has_keyframes(input) ||
           FAIL(error, "\"%s\" never happens%s in the run's %g%s%s", when.name,
                ramp->with.given   ? " between those bodies"
                : ramp->body.given ? " to that body"
                                   : "",
                input->end_time - input->start_time, time_suffix(input).text,
                input_is_whole(input) ? "" : ", which was cut short");
}

static bool resolve_ramp(const Input *input, const Ramp *ramp, const Events *events, size_t *taken,
                         Spell *resolved, Error *error) {
    double at, until;
    if (!take_time(input, ramp, ramp->at, events, taken, &at, error))
        return FAIL_PREFIXED(error, ".at: ");
    if (!take_time(input, ramp, ramp->until, events, taken, &until, error))
        return FAIL_PREFIXED(error, ".until: ");
    double start = at + ramp->offset, end = ramp->until.given ? until : start + ramp->duration;
    *resolved = (Spell){start, end, ramp->speed, ramp->ease};
    TimeSuffix unit = time_suffix(input);
    if (end <= start)
        return FAIL(error, ": it would end at %g%s, which is not after its start at %g%s", end,
                    unit.text, start, unit.text);
    if (end <= input->start_time)
        return FAIL(error, ": it ends at %g%s, before the run starts", end, unit.text);
    if (start > input->end_time && input_is_whole(input))
        return FAIL(error, ": it starts at %g%s, but the run ends at %g%s", start, unit.text,
                    input->end_time, unit.text);
    return true;
}

static bool resolve_ramps(const Input *input, Events *events, Spell *speed_ramps, size_t *count,
                          Error *error) {
    const RenderSettings *render = &input->scene.render;
    for (size_t i = 0; i < render->ramps.count; i++)
        if (!list_events(input, &render->ramps.items[i], events, error))
            return FAIL_PREFIXED(error, "%s: render.ramps[%zu].", input->name, i);
    if (events->count && input_has_keyframes(input) &&
        !events_find(input, events->items, events->count, error))
        return false;
    *count = 0;
    for (size_t i = 0, first_event = 0; i < render->ramps.count; i++) {
        const Ramp *ramp = &render->ramps.items[i];
        size_t taken = first_event;
        first_event += (size_t)(ramp->at.name != NULL) + (ramp->until.name != NULL);
        if (resolve_ramp(input, ramp, events, &taken, &speed_ramps[*count], error))
            ++*count;
        else if (!ramp->optional)
            return FAIL_PREFIXED(error, "%s: render.ramps[%zu]", input->name, i);
    }
    return true;
}

static bool build_remap(Timeline *timeline, const Spell *speed_ramps, size_t count, Error *error) {
    const Input *input = timeline->input;
    const RenderSettings *render = &input->scene.render;
    Spell whole = {input->start_time, input->end_time, render->speed, 0};
    timeline->pace = pace_make(whole, speed_ramps, count);
    double last = round(timeline->pace.film_length * rate_value(scene_movie_rate(&input->scene)));
    if (!(last <= MAX_FRAMES))
        return FAIL(error, "%s: render.fps%s make %.0f frames, but the limit is %d", input->name,
                    render->ramps.count ? ", render.speed and render.ramps" : " and render.speed",
                    last + 1, MAX_FRAMES);
    timeline->frames = (long)last + 1;
    return true;
}

bool timeline_plan(Timeline *timeline, const Input *input, Error *error) {
    *timeline = (Timeline){input};
    size_t count = input->scene.render.ramps.count;
    if (count > MAX_RAMPS)
        return FAIL(error, "%s: render.ramps: more than the limit of %d", input->name, MAX_RAMPS);
    Events events = {0};
    Spell *speed_ramps = memory_new(count, sizeof *speed_ramps);
    bool ok = resolve_ramps(input, &events, speed_ramps, &count, error);
    if (ok && (!events.count || input_has_keyframes(input)))
        ok = build_remap(timeline, speed_ramps, count, error);
    free(speed_ramps);
    free(events.items);
    return ok;
}

void timeline_free(Timeline *timeline) {
    free(timeline->pace.pieces.items);
    *timeline = (Timeline){0};
}

double timeline_time(const Timeline *timeline, double frame) {
    Rate rate = scene_movie_rate(&timeline->input->scene);
    double film_time = timeline_clamp(timeline, frame) * rate.seconds / rate.frames;
    return scalar_min(pace_run_time(&timeline->pace, film_time), timeline->input->end_time);
}

double timeline_frame(const Timeline *timeline, double time) {
    return pace_film_time(&timeline->pace, time) *
           rate_value(scene_movie_rate(&timeline->input->scene));
}
