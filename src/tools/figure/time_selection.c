// Resolves time specs against a run, chooses default times, and formats them.
#include "tools/figure/time_selection.h"

#include "animation/series/shown_units.h"
#include "animation/time_spec.h"
#include "core/base/text_parse.h"
#include "run/source_run.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/panel_clock.h"

// What time specs are resolved against.
typedef struct {
    ParameterSweep *sweep;
    const RunDesc *desc;
    TextList specs;
    BodySelection selection;
    Edit edit;
    bool seeks_frame;
} TimeResolver;

static bool time_of_frame(const TimeResolver *resolver, double frame, double *time, Error *error) {
    const Edit *edit = &resolver->edit;
    if (!edit->frames)
        return true;
    *time = edit_time(edit, (long)frame);
    return frame < (double)edit->frames ||
           FAIL(error, "there is no frame %.0f: the film's frames are 0 to %ld", frame,
                edit->frames - 1);
}

// With a NULL activity, an event's name is only checked for spelling.
static bool resolve_spec(const TimeResolver *resolver, const RunActivity *activity,
                         const char *text, SelectedTime *selected, Error *error) {
    const RunDesc *desc = resolver->desc;
    TimeSpec spec;
    *selected = (SelectedTime){desc->start_time};
    if (!time_spec_parse(text, &spec))
        return time_spec_fail(text, desc, error);
    if (spec.kind == TIME_SPEC_FRAME) {
        // Beside a trajectory's own step or frame number, "frame" alone would be ambiguous.
        selected->event =
            sweep_format(resolver->sweep, "%sframe %.0f",
                         run_units(&desc->model).counter ? "movie " : "", spec.number);
        return time_of_frame(resolver, spec.number, &selected->time, error);
    }
    if (spec.kind == TIME_SPEC_EVENT && spec.number == 0)
        selected->event = RUN_EVENT_NAMES[spec.event];
    return time_spec_resolve(spec, text, desc, activity, &selected->time, error);
}

static bool has_kind(const TextList *specs, TimeSpecKind kind) {
    TimeSpec spec;
    for (size_t i = 0; i < specs->count; i++)
        if (time_spec_parse(specs->items[i], &spec) && spec.kind == kind)
            return true;
    return false;
}

// Leaves the edit to be planned. Free the resolver even on failure.
static bool resolver_init(TimeResolver *resolver, ParameterSweep *sweep, const RunDesc *desc,
                          Error *error) {
    const FigureRequest *request = sweep->request;
    *resolver = (TimeResolver){sweep, desc};
    for (size_t i = 0; i < request->times.count; i++)
        text_parse_list(request->times.items[i], &resolver->specs);
    for (long i = 0; i < request->frames.count; i++)
        ARRAY_PUSH(resolver->specs, text_format("frame:%ld", frame_range_at(request->frames, i)));
    return (resolver->specs.count <= MAX_FIGURE_TIMES ||
            FAIL(error, "a figure shows at most %d moments", MAX_FIGURE_TIMES)) &&
           body_selection_find(sweep, desc, &resolver->selection, error);
}

static void resolver_free(TimeResolver *resolver) {
    edit_free(&resolver->edit);
    free(resolver->selection.items);
    text_list_free(&resolver->specs);
}

static bool resolve_specs(const TimeResolver *resolver, const RunActivity *activity,
                          TimeSelection *times, Error *error) {
    ARRAY_RESIZE(*times, resolver->specs.count);
    for (size_t i = 0; i < times->count; i++)
        if (!resolve_spec(resolver, activity, resolver->specs.items[i], &times->items[i], error))
            return FAIL_PREFIXED(error, "%s: ", resolver->desc->name);
    return true;
}

// A figure shows the run and not the film, whose shots matter only to the numbers of its frames.
static void keep_shots_if_counted(const TimeResolver *resolver, Scene *scene) {
    if (!resolver->seeks_frame && !has_kind(&resolver->specs, TIME_SPEC_FRAME))
        scene->shots.count = 0;
}

// The times that need no simulation are right, and the others are only validated.
static bool resolve_in_source(TimeResolver *resolver, const Source *source, TimeSelection *times,
                              Error *error) {
    Source variant = *source; // it only borrows
    keep_shots_if_counted(resolver, &variant.desc.scene);
    return movie_plan_edit(&resolver->edit, &variant, error) &&
           resolve_specs(resolver, NULL, times, error);
}

static bool resolve_in_run(TimeResolver *resolver, const Run *run, TimeSelection *times,
                           Error *error) {
    RunActivity activity = {0};
    bool has_events = has_kind(&resolver->specs, TIME_SPEC_EVENT);
    Run variant = *run;
    keep_shots_if_counted(resolver, &variant.desc.scene);
    edit_free(&resolver->edit);
    bool ok = edit_plan(&resolver->edit, &variant, error) &&
              (!has_events || activity_measure(&activity, run, &resolver->selection, error)) &&
              resolve_specs(resolver, has_events ? &activity : NULL, times, error);
    free(activity.travel.items);
    return ok;
}

// A replay shows a time twice, so a frame's number is not taken through its time.
static bool frame_of_moment(const TimeResolver *resolver, double time, long *frame, Error *error) {
    const char *text = resolver->specs.items[0];
    TimeSpec spec;
    if (time_spec_parse(text, &spec) && spec.kind == TIME_SPEC_FRAME) {
        *frame = (long)spec.number;
        return true;
    }
    return edit_find_frame(&resolver->edit, time, frame) ||
           FAIL(error,
                "%s: no shot shows \"%s\", at %g%s; the nearest is frame %ld. For the run with no "
                "shots, add --set shots=null",
                resolver->desc->name, text, time, time_spec_unit(resolver->desc), *frame);
}

bool time_selection_find_frame(const FigureRequest *request, FilmSources *sources,
                               const ExecContext *exec, long *frame, Error *error) {
    ParameterSweep sweep = {request, exec};
    TimeSelection times = {0};
    TimeResolver resolver;
    Run run;
    RunDesc desc = sources->items->desc;
    panel_clock_widen(sources, &desc);
    bool ok = resolver_init(&resolver, &sweep, &desc, error) &&
              panel_clock_plan(sources, &resolver.edit, error) &&
              resolve_specs(&resolver, NULL, &times, error) &&
              (times.count == 1 ||
               FAIL(error, "--at takes one moment here; topple figure strip shows several"));
    resolver.seeks_frame = true;
    if (ok && (has_kind(&resolver.specs, TIME_SPEC_EVENT) || !resolver.edit.frames)) {
        ok = source_run(sources->items, exec, &run, error);
        if (ok)
            panel_clock_widen(sources, &run.desc);
        ok = ok && resolve_in_run(&resolver, &run, &times, error);
    }
    ok = ok && frame_of_moment(&resolver, times.items->time, frame, error);
    resolver_free(&resolver);
    free(times.items);
    sweep_close(&sweep);
    return ok;
}

bool time_selection_check(ParameterSweep *sweep, Error *error) {
    TimeSelection times = {0};
    Limits time = sweep->request->time;
    bool ok = true;
    for (size_t i = 0; ok && i < sweep->cases.count; i++) {
        const Source *source = &sweep->cases.items[i].source;
        const RunDesc *desc = &source->desc;
        TimeResolver resolver;
        ok = resolver_init(&resolver, sweep, desc, error) &&
             resolve_in_source(&resolver, source, &times, error) &&
             (!time.is_given || (time.low < desc->end_time && time.high > desc->start_time) ||
              FAIL(error, "%s: --time %g:%g is outside the run, which is from %g to %g%s",
                   desc->name, time.low, time.high, desc->start_time, desc->end_time,
                   time_spec_unit(desc)));
        resolver_free(&resolver);
    }
    free(times.items);
    return ok;
}

bool time_selection_resolve(ParameterSweep *sweep, const Run *run, TimeSelection *times,
                            Error *error) {
    TimeResolver resolver;
    bool ok = resolver_init(&resolver, sweep, &run->desc, error) &&
              resolve_in_run(&resolver, run, times, error);
    resolver_free(&resolver);
    return ok;
}

Limits time_selection_span(const FigureRequest *request, const Run *run,
                           const RunActivity *activity) {
    Limits time = request->time;
    return time.is_given ? (Limits){true, scalar_max(time.low, run->desc.start_time),
                                    scalar_min(time.high, run->desc.end_time)}
                         : (Limits){false, run->desc.start_time, activity->settled};
}

static double nearest_keyframe(const Run *run, double time) {
    const ChunkLocation *keyframes = run->tpk->keyframes.items;
    size_t i = 0;
    while (i + 1 < run->tpk->keyframes.count &&
           fabs(keyframes[i + 1].time - time) < fabs(keyframes[i].time - time))
        i++;
    return keyframes[i].time;
}

// To two digits, or one where that changes it little.
static double round_interval(double interval, double max_interval) {
    double unit = ticks_round_up(interval / 100);
    for (int multiple = 20; multiple > 1; multiple /= 2) {
        double step = ticks_round_up(unit * multiple), rounded = step * round(interval / step);
        if (fabs(rounded - interval) < 0.08 * interval && rounded <= max_interval * (1 + 1e-9))
            return rounded;
    }
    return interval;
}

void time_selection_uniform(const Run *run, Limits span, int count, TimeSelection *times) {
    times->count = 0;
    if (count == 1 || span.high <= span.low) {
        ARRAY_PUSH(*times, (SelectedTime){span.high});
        return;
    }
    double interval = (span.high - span.low) / (count - 1);
    // A requested span, or the whole run, is shown to its exact end.
    if (!span.is_given && span.high < run->desc.end_time)
        interval = round_interval(interval, (run->desc.end_time - span.low) / (count - 1));
    for (int i = 0; i < count; i++) {
        double time = scalar_min(span.low + interval * i, run->desc.end_time);
        time = run_units(&run->desc.model).is_si ? time : nearest_keyframe(run, time);
        if (!i || time > times->items[times->count - 1].time)
            ARRAY_PUSH(*times, (SelectedTime){time});
    }
}

bool time_selection_key_events(const Run *run, const RunActivity *activity, TimeSelection *times) {
    const double *event_times = activity->event_times;
    double impact = event_times[RUN_EVENT_FIRST_IMPACT],
           length = activity->settled - run->desc.start_time;
    // Where bodies collide from the outset, the first impact is nothing special.
    if (!(impact - run->desc.start_time > 0.04 * length) ||
        impact > activity->settled - 0.05 * length)
        return false;
    double travel_before = activity_travel_at(activity, impact);
    double travel_after = activity_travel_at(activity, run->desc.end_time) - travel_before;
    double fraction =
        (activity_travel_at(activity, event_times[RUN_EVENT_PEAK]) - travel_before) / travel_after;
    SelectedTime peak = {event_times[RUN_EVENT_PEAK], RUN_EVENT_NAMES[RUN_EVENT_PEAK]};
    if (!(activity->moving_count == 1 && peak.time < impact) && !(fraction > 0.1 && fraction < 0.8))
        peak =
            (SelectedTime){activity_time_at_travel(activity, travel_before + 0.45 * travel_after)};
    RunEvent first_event = activity->moving_count == 1 ? RUN_EVENT_START : RUN_EVENT_BEFORE;
    RunEvent last_event = isnan(event_times[RUN_EVENT_REST]) ? RUN_EVENT_END : RUN_EVENT_REST;
    SelectedTime first_impact = {impact, RUN_EVENT_NAMES[RUN_EVENT_FIRST_IMPACT]};
    const SelectedTime sequence[] = {{event_times[first_event], RUN_EVENT_NAMES[first_event]},
                                     peak.time < impact ? peak : first_impact,
                                     peak.time < impact ? first_impact : peak,
                                     {event_times[last_event], RUN_EVENT_NAMES[last_event]}};
    times->count = 0;
    for (size_t i = 0; i < COUNT_OF(sequence); i++) {
        if (i && sequence[i].time < sequence[i - 1].time + 1e-3 * length)
            return false;
        ARRAY_PUSH(*times, sequence[i]);
    }
    return true;
}

int time_selection_decimals(const TimeSelection *times) {
    double min_gap = INFINITY, latest = 0;
    for (size_t i = 0; i < times->count; i++) {
        latest = scalar_max(latest, fabs(times->items[i].time));
        for (size_t j = 0; j < i; j++) {
            double gap = fabs(times->items[i].time - times->items[j].time);
            min_gap = gap > 0 ? scalar_min(min_gap, gap) : min_gap;
        }
    }
    double resolution = latest > 0 ? scalar_min(min_gap, latest / 10) : 1, unit = 0.01;
    int decimals = 2;
    for (; decimals < 18 && unit > resolution * (1 + 1e-9); decimals++)
        unit /= 10;
    return decimals;
}

const char *time_selection_format(ParameterSweep *sweep, const Run *run, double time,
                                  int decimals) {
    RunUnits units = run_units(&run->desc.model);
    AxisUnit given = shown_units(&run->desc).time;
    if (given.size > 0) {
        double scale = units.clock_rate / given.size;
        // In a smaller unit, fewer decimals tell the times apart.
        decimals = (int)scalar_clamp(decimals - ticks_exponent(scale), 0, 18);
        time = run_units_clock(&units, time) / given.size;
        units.time = given.name;
    } else if (units.counter) // fractional only between snapshots
        return sweep_format(sweep, "%.15g", round(100 * run_units_clock(&units, time)) / 100 + 0.0);
    const char *unit = units.time ? sweep_format(sweep, " %s", units.time) : "";
    // Imported times are often large whole numbers.
    bool is_whole =
        !units.is_si && time == floor(time) && run->desc.end_time >= 100 && fabs(time) < 1e15;
    if (!is_whole && decimals <= 6) // so that an impact's last digits do not decide a tie
        time = round(time * 1e8) / 1e8;
    return !is_whole && (decimals > 6 || fabs(time) >= 1e6)
               ? sweep_format(sweep, "%.4g%s", time, unit)
               : sweep_format(sweep, "%.*f%s", is_whole ? 0 : decimals, time, unit);
}

void time_selection_describe(ParameterSweep *sweep, SweepCase *sweep_case,
                             const TimeSelection *times) {
    RunUnits units = run_units(&sweep_case->run.desc.model);
    if (units.counter)
        json_add_string(sweep_case->metadata, "clock", units.counter);
    cJSON *array = cJSON_AddArrayToObject(sweep_case->metadata, "times");
    for (size_t i = 0; i < times->count; i++)
        cJSON_AddItemToArray(
            array, cJSON_CreateRaw(
                       sweep_format(sweep, "%.9g", run_units_clock(&units, times->items[i].time))));
}
