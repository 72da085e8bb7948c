#include "tools/figure/time_selection.h"

#include "run/simulate.h"
#include "tools/figure/time_spec.h"

// With a story, only the events that happen in it.
static bool fail_listing(const Input *input, const Story *story, Error *error) {
    Bytes list = {0};
    for (Beat beat = 0; beat < BEATS; beat++)
        if (!story || !isnan(story->times[beat]))
            text_append(&list, "%s%s", list.count ? ", " : "", BEAT_NAMES[beat]);
    for (size_t i = 1; i < list.count; i++)
        list.items[i] = list.items[i] == ' ' && list.items[i - 1] != ',' ? '-' : list.items[i];
    Error cause = *error;
    error_set(
        error,
        "%s: %s; a moment is a time from %g to %g s, frame:K, a share such as 50%%, or one of %s",
        input->name, cause.message, input->start_time, input->end_time, list.items);
    free(list.items);
    return false;
}

static bool time_of_frame(const Timeline *timeline, double frame, double *time, Error *error) {
    if (!timeline->frames)
        return true;
    *time = timeline_time(timeline, frame);
    return frame < (double)timeline->frames ||
           FAIL(error, "%s: there is no frame %.0f: the film's frames are 0 to %ld",
                timeline->input->name, frame, timeline->frames - 1);
}

// With no story, an event is only checked for its spelling.
static bool find_moment(Study *study, const Timeline *timeline, const Story *story,
                        const char *text, Moment *moment, Error *error) {
    const Input *input = timeline->input;
    double start = input->start_time, length = input->end_time - start;
    Wish wish;
    *moment = (Moment){start};
    if (!wish_parse(text, &wish))
        return FAIL(error, "there is no moment \"%.200s\"", text) ||
               fail_listing(input, NULL, error);
    if (wish.basis == BY_FRAME) {
        moment->event = study_text(study, "frame %.0f", wish.number);
        return time_of_frame(timeline, wish.number, &moment->time, error);
    }
    if (wish.basis != BY_BEAT)
        moment->time = wish.basis == BY_TIME ? wish.number : start + length * wish.number / 100;
    else if (story)
        *moment = (Moment){story->times[wish.beat] + wish.number,
                           wish.number == 0 ? BEAT_NAMES[wish.beat] : NULL};
    if (isnan(moment->time))
        return FAIL(error, "\"%s\" never happens in this run", text) ||
               fail_listing(input, story, error);
    // A time that was copied from a label may have been rounded past the end.
    double slack = 1e-4 * length;
    if (moment->time < start - slack || moment->time > input->end_time + slack)
        return FAIL(error, "\"%s\" is outside the run", text) || fail_listing(input, story, error);
    moment->time = scalar_clamp(moment->time, start, input->end_time);
    return true;
}

static bool needs_story(const Texts *wishes) {
    Wish wish;
    for (size_t i = 0; i < wishes->count; i++)
        if (wish_parse(wishes->items[i], &wish) && wish.basis == BY_BEAT)
            return true;
    return false;
}

static bool list_moments(Study *study, const Input *input, bool finds_events, Moments *moments,
                         Error *error) {
    const FigureRequest *request = study->request;
    Texts wishes = {0};
    for (size_t i = 0; i < request->moments.count; i++)
        phrases_split(request->moments.items[i], &wishes);
    for (long i = 0; i < request->frames.count; i++)
        ARRAY_PUSH(wishes, text_format("frame:%ld", range_frame(request->frames, i)));
    Subjects subjects = {0};
    Story story = {0};
    Timeline timeline = {0};
    finds_events = finds_events && needs_story(&wishes);
    bool ok = (wishes.count <= MAX_MOMENTS ||
               FAIL(error, "a figure shows at most %d moments", MAX_MOMENTS)) &&
              subjects_find(study, input, &subjects, error) &&
              timeline_plan(&timeline, input, error) &&
              (!finds_events || story_read(&story, input, &subjects, error));
    ARRAY_RESIZE(*moments, wishes.count);
    for (size_t i = 0; ok && i < wishes.count; i++)
        ok = find_moment(study, &timeline, finds_events ? &story : NULL, wishes.items[i],
                         &moments->items[i], error);
    timeline_free(&timeline);
    free(story.progress.items);
    free(subjects.items);
    texts_free(&wishes);
    return ok;
}

bool moments_find_frame(const FigureRequest *request, Input *input, const ExecContext *exec,
                        long *frame, Error *error) {
    Study study = {request, exec};
    Moments moments = {0};
    Timeline timeline = {0};
    Texts wishes = {0};
    phrases_split(*request->moments.items, &wishes);
    bool ok = list_moments(&study, input, false, &moments, error) &&
              (moments.count == 1 ||
               FAIL(error, "--at takes one moment here; topple figure strip shows several")) &&
              timeline_plan(&timeline, input, error);
    if (ok && (needs_story(&wishes) || !timeline.frames)) {
        timeline_free(&timeline);
        timeline = (Timeline){0};
        ok = input_simulate(input, NULL, INFINITY, exec, error) &&
             list_moments(&study, input, true, &moments, error) &&
             timeline_plan(&timeline, input, error);
    }
    if (ok)
        *frame = lround(timeline_clamp(&timeline, timeline_frame(&timeline, moments.items->time)));
    texts_free(&wishes);
    timeline_free(&timeline);
    free(moments.items);
    study_close(&study);
    return ok;
}

bool moments_check(Study *study, Error *error) {
    Moments moments = {0};
    Limits time = study->request->time;
    bool ok = true;
    for (size_t i = 0; ok && i < study->cases.count; i++) {
        const Input *input = &study->cases.items[i].input;
        ok = list_moments(study, input, false, &moments, error) &&
             (!time.is_given || (time.low < input->end_time && time.high > input->start_time) ||
              FAIL(error, "%s: --time %g:%g is outside the run, which is from %g to %g s",
                   input->name, time.low, time.high, input->start_time, input->end_time));
    }
    free(moments.items);
    return ok;
}

bool moments_named(Study *study, const Input *input, Moments *moments, Error *error) {
    return list_moments(study, input, true, moments, error);
}

Limits moments_span(const FigureRequest *request, const Input *input, const Story *story) {
    Limits time = request->time;
    return time.is_given ? (Limits){true, scalar_max(time.low, input->start_time),
                                    scalar_min(time.high, input->end_time)}
                         : (Limits){false, input->start_time, story->settled};
}

static double nearest_keyframe(const Input *input, double time) {
    const ChunkPlace *keyframes = input->keyframes.keyframes.items;
    size_t i = 0;
    while (i + 1 < input->keyframes.keyframes.count &&
           fabs(keyframes[i + 1].time - time) < fabs(keyframes[i].time - time))
        i++;
    return keyframes[i].time;
}

// To two digits, or one where that changes it little.
static double round_interval(double interval, double most) {
    double unit = ticks_round_up(interval / 100);
    for (int multiple = 20; multiple > 1; multiple /= 2) {
        double step = ticks_round_up(unit * multiple), rounded = step * round(interval / step);
        if (fabs(rounded - interval) < 0.08 * interval && rounded <= most * (1 + 1e-9))
            return rounded;
    }
    return interval;
}

void moments_spread(const Input *input, Limits span, int count, Moments *moments) {
    moments->count = 0;
    if (count == 1 || span.high <= span.low) {
        ARRAY_PUSH(*moments, (Moment){span.high});
        return;
    }
    double interval = (span.high - span.low) / (count - 1);
    // A span that was asked for, or the whole run, is shown to its very end.
    if (!span.is_given && span.high < input->end_time)
        interval = round_interval(interval, (input->end_time - span.low) / (count - 1));
    for (int i = 0; i < count; i++) {
        double time = scalar_min(span.low + interval * i, input->end_time);
        time = model_has_si_units(&input->model) ? time : nearest_keyframe(input, time);
        if (!i || time > moments->items[moments->count - 1].time)
            ARRAY_PUSH(*moments, (Moment){time});
    }
}

bool moments_narrate(const Input *input, const Story *story, Moments *moments) {
    const double *times = story->times;
    double impact = times[BEAT_FIRST_IMPACT], length = story->settled - input->start_time;
    // Where bodies collide from the outset, the first impact is nothing special.
    if (!(impact - input->start_time > 0.04 * length) || impact > story->settled - 0.05 * length)
        return false;
    double first = story_progress_at(story, impact);
    double later = story_progress_at(story, input->end_time) - first;
    double share = (story_progress_at(story, times[BEAT_PEAK]) - first) / later;
    Moment peak = {times[BEAT_PEAK], BEAT_NAMES[BEAT_PEAK]};
    if (!(story->actors == 1 && peak.time < impact) && !(share > 0.1 && share < 0.8))
        peak = (Moment){story_time_of(story, first + 0.45 * later)};
    Beat opening = story->actors == 1 ? BEAT_START : BEAT_BEFORE;
    Beat closing = isnan(times[BEAT_REST]) ? BEAT_END : BEAT_REST;
    Moment blow = {impact, BEAT_NAMES[BEAT_FIRST_IMPACT]};
    const Moment told[] = {{times[opening], BEAT_NAMES[opening]},
                           peak.time < impact ? peak : blow,
                           peak.time < impact ? blow : peak,
                           {times[closing], BEAT_NAMES[closing]}};
    moments->count = 0;
    for (size_t i = 0; i < COUNT_OF(told); i++) {
        if (i && told[i].time < told[i - 1].time + 1e-3 * length)
            return false;
        ARRAY_PUSH(*moments, told[i]);
    }
    return true;
}

int moments_decimals(const Moments *moments) {
    double closest = INFINITY, latest = 0;
    for (size_t i = 0; i < moments->count; i++) {
        latest = scalar_max(latest, fabs(moments->items[i].time));
        for (size_t j = 0; j < i; j++) {
            double gap = fabs(moments->items[i].time - moments->items[j].time);
            closest = gap > 0 ? scalar_min(closest, gap) : closest;
        }
    }
    double finest = latest > 0 ? scalar_min(closest, latest / 10) : 1, unit = 0.01;
    int decimals = 2;
    for (; decimals < 18 && unit > finest * (1 + 1e-9); decimals++)
        unit /= 10;
    return decimals;
}

const char *moment_text(Study *study, const Input *input, double time, int decimals) {
    const char *unit = model_has_si_units(&input->model) ? " s" : "";
    // Another program's times are often counts of steps.
    bool is_whole = !*unit && time == floor(time) && input->end_time >= 100 && fabs(time) < 1e15;
    return !is_whole && (decimals > 6 || fabs(time) >= 1e6)
               ? study_text(study, "%.4g%s", time, unit)
               : study_text(study, "%.*f%s", is_whole ? 0 : decimals, time, unit);
}

void moments_note(const Moments *moments, Bytes *notes) {
    text_append(notes, ",\"times\":[");
    for (size_t i = 0; i < moments->count; i++)
        text_append(notes, "%s%.9g", i ? "," : "", moments->items[i].time);
    text_append(notes, "]");
}
