// Resolves the scene's speed ramps against the run's events, and counts the film's frames.
#include "animation/timeline.h"

#include "animation/events.h"
#include "core/model/input_limits.h"
#include "core/model/run_units.h"

#include <stdio.h>

enum { MAX_RAMPS = 1000 };

// In the order of the ramps, with each one's `at` before its `until`.
typedef struct {
    ARRAY(Event) list;
    bool are_timed; // or else their times are NaN, as the run is not simulated
} Events;

FrameRange frame_range_shard(FrameRange range, long index, long count) {
    long start = range.count * index / count, end = range.count * (index + 1) / count;
    return (FrameRange){frame_range_at(range, start), end - start, range.step};
}

static bool list_events(const RunDesc *desc, const Ramp *ramp, Events *events, Error *error) {
    Target body, with;
    if (!target_find(&desc->scene, &desc->model, ramp->body, &body, error))
        return FAIL_PREFIXED(error, "body: ");
    if (!target_find(&desc->scene, &desc->model, ramp->with, &with, error))
        return FAIL_PREFIXED(error, "with: ");
    if (ramp->at.name)
        ARRAY_PUSH(events->list, (Event){event_from_name(ramp->at.name), body, with, NAN});
    if (ramp->until.name)
        ARRAY_PUSH(events->list, (Event){event_from_name(ramp->until.name), body, with, NAN});
    return true;
}

// What follows a ramp's time in a message. Ramps are in playback time if the file has no times.
typedef struct {
    char text[32];
} TimeSuffix;

static TimeSuffix time_suffix(const RunDesc *desc) {
    RunUnits units = run_units(&desc->model);
    const char *unit = units.counter ? "s of playback" : units.time;
    TimeSuffix suffix = {""};
    if (unit)
        snprintf(suffix.text, sizeof suffix.text, " %s", unit);
    return suffix;
}

// Takes the next event's time if `when` names one.
static bool take_time(const RunDesc *desc, const Ramp *ramp, NumberOrName when,
                      const Events *events, size_t *taken, double *time, Error *error) {
    *time = when.name && *taken < events->list.count ? events->list.items[(*taken)++].time
                                                     : when.number;
    return !isnan(*time) || !events->are_timed ||
           FAIL(error, "\"%s\" never happens%s in the run's %g%s%s", when.name,
                ramp->with.given   ? " between those bodies"
                : ramp->body.given ? " to that body"
                                   : "",
                desc->end_time - desc->start_time, time_suffix(desc).text,
                desc->is_truncated ? ", which was cut short" : "");
}

static bool resolve_ramp(const RunDesc *desc, const Ramp *ramp, const Events *events, size_t *taken,
                         SpeedRamp *resolved, Error *error) {
    double at, until;
    if (!take_time(desc, ramp, ramp->at, events, taken, &at, error))
        return FAIL_PREFIXED(error, ".at: ");
    if (!take_time(desc, ramp, ramp->until, events, taken, &until, error))
        return FAIL_PREFIXED(error, ".until: ");
    double start = at + ramp->offset, end = ramp->until.given ? until : start + ramp->duration;
    *resolved = (SpeedRamp){start, end, ramp->speed, ramp->ease};
    TimeSuffix unit = time_suffix(desc);
    if (end <= start)
        return FAIL(error, ": it would end at %g%s, which is not after its start at %g%s", end,
                    unit.text, start, unit.text);
    if (end <= desc->start_time)
        return FAIL(error, ": it ends at %g%s, before the run starts", end, unit.text);
    if (start > desc->end_time && !desc->is_truncated)
        return FAIL(error, ": it starts at %g%s, but the run ends at %g%s", start, unit.text,
                    desc->end_time, unit.text);
    return true;
}

static bool list_all_events(const RunDesc *desc, Events *events, Error *error) {
    const RenderSettings *render = &desc->scene.render;
    if (render->ramps.count > MAX_RAMPS)
        return FAIL(error, "%s: render.ramps: more than the limit of %d", desc->name, MAX_RAMPS);
    for (size_t i = 0; i < render->ramps.count; i++)
        if (!list_events(desc, &render->ramps.items[i], events, error))
            return FAIL_PREFIXED(error, "%s: render.ramps[%zu].", desc->name, i);
    return true;
}

static bool resolve_ramps(const RunDesc *desc, const Events *events, SpeedRamp *speed_ramps,
                          size_t *count, Error *error) {
    const RenderSettings *render = &desc->scene.render;
    *count = 0;
    for (size_t i = 0, first_event = 0; i < render->ramps.count; i++) {
        const Ramp *ramp = &render->ramps.items[i];
        size_t taken = first_event;
        first_event += (size_t)(ramp->at.name != NULL) + (ramp->until.name != NULL);
        if (resolve_ramp(desc, ramp, events, &taken, &speed_ramps[*count], error))
            ++*count;
        else if (!ramp->optional)
            return FAIL_PREFIXED(error, "%s: render.ramps[%zu]", desc->name, i);
    }
    return true;
}

static bool build_remap(Timeline *timeline, const RunDesc *desc, const SpeedRamp *speed_ramps,
                        size_t count, Error *error) {

    const RenderSettings *render = &desc->scene.render;
    SpeedRamp whole = {desc->start_time, desc->end_time, render->speed, 0};
    timeline->remap = time_remap_build(whole, speed_ramps, count);
    double last = round(timeline->remap.film_length * rate_value(timeline->fps));
    if (!(last <= MAX_FRAMES))
        return FAIL(error, "%s: render.fps%s make %.0f frames, but the limit is %d", desc->name,
                    render->ramps.count ? ", render.speed and render.ramps" : " and render.speed",
                    last + 1, MAX_FRAMES);
    timeline->frames = (long)last + 1;
    return true;
}

static bool plan(Timeline *timeline, const RunDesc *desc, const Events *events, Error *error) {
    *timeline = (Timeline){.fps = scene_movie_rate(&desc->scene), .end_time = desc->end_time};
    size_t count;
    SpeedRamp *speed_ramps = memory_new(desc->scene.render.ramps.count, sizeof *speed_ramps);
    bool ok = resolve_ramps(desc, events, speed_ramps, &count, error);
    if (ok && (!events->list.count || events->are_timed))
        ok = build_remap(timeline, desc, speed_ramps, count, error);
    timeline->ramps.items = speed_ramps;
    timeline->ramps.count = count;
    return ok;
}

bool timeline_plan(Timeline *timeline, const Run *run, Error *error) {
    *timeline = (Timeline){0};
    Events events = {.are_timed = true};
    bool ok =
        list_all_events(&run->desc, &events, error) &&
        (!events.list.count || events_find(run, events.list.items, events.list.count, error)) &&
        plan(timeline, &run->desc, &events, error);
    free(events.list.items);
    return ok;
}

bool timeline_plan_ahead(Timeline *timeline, const RunDesc *desc, Error *error) {
    *timeline = (Timeline){0};
    Events events = {0};
    bool ok = list_all_events(desc, &events, error) && plan(timeline, desc, &events, error);
    free(events.list.items);
    return ok;
}

bool timeline_plan_span(Timeline *timeline, const Timeline *whole, SpeedRamp span, bool has_ramps,
                        double hold, Error *error) {
    *timeline = (Timeline){.fps = whole->fps, .end_time = span.end, .ends_unseen = true};
    timeline->remap =
        time_remap_build(span, whole->ramps.items, has_ramps ? whole->ramps.count : 0);
    // A length of a whole number and a half must not depend on how its ends were rounded.
    double played = round(timeline->remap.film_length * rate_value(whole->fps) + 1e-7);
    double last = scalar_max(hold + played, 1);
    if (!(last <= MAX_FRAMES))
        return FAIL(error, "it has %.0f frames, but the limit is %d", last, MAX_FRAMES);
    timeline->hold = (long)hold;
    timeline->frames = (long)last + 1;
    return true;
}

Timeline timeline_convert(const Timeline *timeline, double offset, double scale) {
    Timeline own = {timeline->frames,
                    timeline->fps,
                    offset + scale * timeline->end_time,
                    .remap.film_length = timeline->remap.film_length,
                    .ends_unseen = timeline->ends_unseen,
                    .hold = timeline->hold};
    for (size_t i = 0; i < timeline->remap.segments.count; i++) {
        TimeRemapSegment segment = timeline->remap.segments.items[i];
        segment.run_start = offset + scale * segment.run_start;
        segment.first_speed *= scale;
        segment.last_speed *= scale;
        ARRAY_PUSH(own.remap.segments, segment);
    }
    return own;
}

void timeline_free(Timeline *timeline) {
    free(timeline->ramps.items);
    free(timeline->remap.segments.items);
    *timeline = (Timeline){0};
}

double timeline_time(const Timeline *timeline, double frame) {
    Rate rate = timeline->fps;
    double played = scalar_max(timeline_clamp(timeline, frame) - (double)timeline->hold, 0);
    double film_time = played * rate.seconds / rate.frames;
    return scalar_min(time_remap_run_time(&timeline->remap, film_time), timeline->end_time);
}

double timeline_frame(const Timeline *timeline, double time) {
    return (double)timeline->hold +
           time_remap_film_time(&timeline->remap, time) * rate_value(timeline->fps);
}

double timeline_min_step(const Timeline *timeline) {
    double min = INFINITY;
    for (long frame = 1; frame < timeline->frames - timeline->ends_unseen; frame++) {
        double step =
            timeline_time(timeline, (double)frame) - timeline_time(timeline, (double)frame - 1);
        min = step > 0 ? scalar_min(min, step) : min;
    }
    return min;
}
