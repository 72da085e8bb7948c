// Resolves the shots' moments against the run's events, counts their frames, and lays them in line.
#include "animation/edit.h"

#include "animation/time_spec.h"
#include "core/base/number_text.h"
#include "core/model/input_limits.h"
#include "run/modifiers/modifiers.h"

typedef struct {
    Edit *edit;
    const RunDesc *desc;
    const Run *run; // NULL before it is simulated
    // The events of the last `body` that a shot named, or of all bodies.
    RunActivity activity;
    bool has_activity, is_guess;
    Target body;
} EditPlanner;

static bool measure_events(EditPlanner *planner, Target body, Error *error) {
    if (!planner->run || (planner->has_activity && body.first == planner->body.first &&
                          body.end == planner->body.end))
        return true;
    free(planner->activity.travel.items);
    planner->body = body;
    planner->has_activity = true;
    return activity_measure(&planner->activity, planner->run,
                            &(Subjects){&body, !target_has(body, BOUNDS_ID)}, error);
}

// Gives NaN if it depends on a run that is not there yet.
static bool resolve_moment(EditPlanner *planner, NumberOrName moment, Target body, double *time,
                           Error *error) {
    RunDesc desc = *planner->desc;
    char digits[NUMBER_TEXT_BYTES];
    number_to_text(moment.number, digits);
    TimeSpec spec = {TIME_SPEC_SECONDS, .number = moment.number};
    if (moment.name && !time_spec_parse(moment.name, &spec))
        return time_spec_fail(moment.name, &desc, error);
    const Timeline *uncut = &planner->edit->uncut;
    if (spec.kind == TIME_SPEC_FRAME) {
        *time = uncut->frames ? timeline_time(uncut, spec.number) : NAN;
        return !uncut->frames || spec.number < (double)uncut->frames || desc.is_truncated ||
               FAIL(error, "there is no frame %.0f: with no shots, the frames are 0 to %ld",
                    spec.number, uncut->frames - 1);
    }
    bool is_event = spec.kind == TIME_SPEC_EVENT;
    if (is_event && (spec.event == RUN_EVENT_START || spec.event == RUN_EVENT_END)) {
        spec.number += spec.event == RUN_EVENT_END ? desc.end_time : desc.start_time;
        spec.kind = TIME_SPEC_SECONDS;
    } else if (is_event && !measure_events(planner, body, error)) {
        return false;
    }
    // What was lost from a run that was cut short is left out of its film.
    if (desc.is_truncated && spec.kind == TIME_SPEC_SECONDS)
        spec.number = scalar_min(spec.number, desc.end_time);
    return time_spec_resolve(spec, moment.name ? moment.name : digits, &desc,
                             planner->has_activity ? &planner->activity : NULL, time, error);
}

// `before` is where the shot before ended.
static bool resolve_span(EditPlanner *planner, EditShot *shot, double before, Error *error) {
    const RunDesc *desc = planner->desc;
    const ShotDesc *given = shot->desc;
    Target body;
    if (!target_find(&desc->scene, &desc->model, given->body, &body, error))
        return FAIL_PREFIXED(error, ".body: ");
    shot->from = before;
    shot->to = desc->end_time;
    if (given->from.given && !resolve_moment(planner, given->from, body, &shot->from, error))
        return FAIL_PREFIXED(error, ".from: ");
    if (given->to.given && !resolve_moment(planner, given->to, body, &shot->to, error))
        return FAIL_PREFIXED(error, ".to: ");
    bool holds = given->hold > 0;
    if (holds && !given->to.given)
        shot->to = shot->from;
    // With nothing left to play from there, it is a replay.
    if (!given->from.given && (holds ? shot->to < before : shot->to <= before))
        shot->from = desc->start_time;
    if (planner->is_guess)
        shot->to = scalar_max(shot->to, shot->from);
    bool may_be_empty = holds || planner->is_guess || desc->start_time == desc->end_time ||
                        (desc->is_truncated && shot->from == desc->end_time);
    const char *unit = time_spec_unit(desc);
    return !(may_be_empty ? shot->to < shot->from : shot->to <= shot->from) ||
           FAIL(error, ": it would end at %g%s, which is not after its start at %g%s%s", shot->to,
                unit, shot->from, unit, shot->to == shot->from ? "; \"hold\" makes a freeze" : "");
}

// At least one, if there are any seconds.
static double count_frames(const Edit *edit, double seconds) {
    return seconds > 0 ? scalar_max(round(seconds * rate_value(edit->uncut.fps) + 1e-7), 1) : 0;
}

static bool check_titles(const Edit *edit, const EditShot *shot, Error *error) {
    double last = rate_time(edit->uncut.fps, shot->frames - 1);
    for (size_t i = 0; i < shot->desc->titles.count; i++)
        if (shot->desc->titles.items[i].start > last + 1e-9)
            return FAIL(error, ".title: one starts %g s into the shot, which lasts only %g s",
                        shot->desc->titles.items[i].start,
                        rate_time(edit->uncut.fps, shot->frames));
    return true;
}

// Puts it at the film's end. At most two shots show at once.
static bool append_shot(const EditPlanner *planner, EditShot *shot, Error *error) {
    Edit *edit = planner->edit;
    const ShotDesc *given = shot->desc;
    SpeedRamp span = {shot->from, shot->to,
                      planner->desc->scene.render.speed * number_or(given->speed, 1)};
    if (!timeline_plan_span(&shot->timeline, &edit->uncut, span, isnan(given->speed),
                            count_frames(edit, given->hold), error))
        return FAIL_PREFIXED(error, ": ");
    shot->frames = shot->timeline.frames - 1;
    bool is_lenient = planner->is_guess || planner->desc->is_truncated;
    if (shot > edit->shots.items) {
        long spare = shot[-1].frames - shot[-1].dissolve,
             most = shot->frames < spare ? shot->frames : spare;
        double wanted = count_frames(edit, given->dissolve);
        if (wanted > (double)most && !is_lenient)
            return FAIL(error, ".dissolve: it takes %.0f frames, but %s has only %ld", wanted,
                        most == shot->frames ? "the shot" : "the shot before", most);
        shot->dissolve = (long)scalar_min(wanted, (double)most);
    }
    shot->first = edit->frames - shot->dissolve;
    edit->frames = shot->first + shot->frames;
    return (edit->frames <= MAX_FRAMES ||
            FAIL(error, ": the film would have more than the limit of %d frames", MAX_FRAMES)) &&
           (is_lenient || check_titles(edit, shot, error));
}

static bool plan_shots(EditPlanner *planner, Error *error) {
    const RunDesc *desc = planner->desc;
    Edit *edit = planner->edit;
    size_t count = desc->scene.shots.count;
    if (count > MAX_SHOTS)
        return FAIL(error, "%s: shots: more than the limit of %d", desc->name, MAX_SHOTS);
    ARRAY_EXTEND(edit->shots, count ? count : 1);
    bool is_known = edit->uncut.frames;
    if (!count) {
        edit->frames = edit->uncut.frames;
        *edit->shots.items = (EditShot){NULL, desc->start_time, desc->end_time,
                                        timeline_convert(&edit->uncut, 0, 1), edit->frames};
    }
    for (size_t i = 0; i < count; i++) {
        EditShot *shot = &edit->shots.items[i];
        shot->desc = &desc->scene.shots.items[i];
        bool ok = resolve_span(planner, shot, i ? shot[-1].to : desc->start_time, error);
        is_known &= !isnan(shot->from + shot->to);
        if (!ok || (is_known && !append_shot(planner, shot, error)))
            return FAIL_PREFIXED(error, "%s: shots[%zu]", desc->name, i);
    }
    edit->frames = is_known ? edit->frames : 0;
    return true;
}

// An event happens whether its bodies are shown or not.
bool edit_plan(Edit *edit, const Run *run, Error *error) {
    *edit = (Edit){0};
    Run stored = run_view(run, VIEW_STORED);
    EditPlanner planner = {edit, &stored.desc, &stored};
    bool ok = timeline_plan(&edit->uncut, run, error) && plan_shots(&planner, error);
    free(planner.activity.travel.items);
    return ok;
}

bool edit_plan_ahead(Edit *edit, const RunDesc *desc, Error *error) {
    *edit = (Edit){0};
    return timeline_plan_ahead(&edit->uncut, desc, error) &&
           plan_shots(&(EditPlanner){edit, desc}, error);
}

bool edit_plan_provisional(Edit *edit, const RunDesc *desc, Error *error) {
    RunDesc plain = *desc;
    bool ok = edit_plan_ahead(edit, &plain, error);
    while (ok && !edit->frames) {
        *(edit->uncut.frames ? &plain.scene.shots.count : &plain.scene.render.ramps.count) = 0;
        edit_free(edit);
        ok = edit_plan_ahead(edit, &plain, error);
    }
    return ok;
}

long edit_guess_frames(const RunDesc *desc) {
    RunDesc plain = *desc;
    plain.scene.render.ramps.count = 0;
    Edit edit = {0};
    EditPlanner planner = {&edit, &plain, .has_activity = true, .is_guess = true};
    for (RunEvent event = 0; event < RUN_EVENT_COUNT; event++)
        planner.activity.event_times[event] =
            desc->start_time +
            (desc->end_time - desc->start_time) * (event < RUN_EVENT_REST ? 0.3 : 0.8);
    Error ignored;
    bool ok = timeline_plan_ahead(&edit.uncut, &plain, &ignored) && plan_shots(&planner, &ignored);
    long frames = ok ? edit.frames : edit.uncut.frames;
    edit_free(&edit);
    return frames;
}

void edit_free(Edit *edit) {
    for (size_t i = 0; i < edit->shots.count; i++)
        timeline_free(&edit->shots.items[i].timeline);
    free(edit->shots.items);
    timeline_free(&edit->uncut);
    *edit = (Edit){0};
}
