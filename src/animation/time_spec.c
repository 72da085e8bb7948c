// The grammar of --at, and of a shot's `from` and `to`.
#include "animation/time_spec.h"

#include "core/model/input_limits.h"

#include <ctype.h>

static bool parse_seconds(const char *text, double *seconds) {
    char *end;
    *seconds = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    *seconds /= strcmp(unit, "ms") == 0 ? 1000 : 1;
    return end > text && isfinite(*seconds) &&
           (!*unit || strcmp(unit, "s") == 0 || strcmp(unit, "ms") == 0);
}

// A space in the name may be typed as a hyphen or an underscore.
static bool match_name(const char **text, const char *name) {
    const char *at = *text;
    for (; *name; name++, at++)
        if (tolower((unsigned char)*at) != *name && !(*name == ' ' && (*at == '-' || *at == '_')))
            return false;
    *text = at;
    return true;
}

static bool parse_event(const char *text, const char *name, RunEvent event, TimeSpec *spec) {
    *spec = (TimeSpec){TIME_SPEC_EVENT, event};
    if (!match_name(&text, name))
        return false;
    text += strspn(text, " ");
    if (*text != '+' && *text != '-')
        return !*text;
    const char *offset = text + 1 + strspn(text + 1, " ");
    bool ok = *offset != '+' && *offset != '-' && parse_seconds(offset, &spec->number);
    spec->number *= *text == '-' ? -1 : 1;
    return ok;
}

bool time_spec_parse(const char *text, TimeSpec *spec) {
    for (RunEvent event = 0; event < RUN_EVENT_COUNT; event++)
        if (parse_event(text, RUN_EVENT_NAMES[event], event, spec))
            return true;
    if (parse_event(text, "impact", RUN_EVENT_FIRST_IMPACT, spec))
        return true;
    if (match_name(&text, "frame")) {
        text += *text == ':' || *text == '=' || *text == ' ';
        long frame;
        bool ok = text_parse_count(&text, MAX_FRAMES, &frame) && !*text;
        *spec = (TimeSpec){TIME_SPEC_FRAME, .number = ok ? (double)frame : 0};
        return ok;
    }
    char *end;
    *spec = (TimeSpec){TIME_SPEC_PERCENT, .number = strtod(text, &end)};
    if (end > text && strcmp(end, "%") == 0)
        return isfinite(spec->number);
    spec->kind = TIME_SPEC_SECONDS;
    return parse_seconds(text, &spec->number);
}

const char *time_spec_unit(const RunDesc *desc) {
    RunUnits units = run_units(&desc->model);
    return units.is_si ? " s" : units.counter ? " s of playback" : "";
}

// Adds the valid forms to the error. Given an activity, lists only the events that happen.
static bool fail_with_hint(const RunDesc *desc, const RunActivity *activity, Error *error) {
    Bytes list = {0};
    for (RunEvent event = 0; event < RUN_EVENT_COUNT; event++)
        if (!activity || !isnan(activity->event_times[event]))
            text_append(&list, "%s%s", list.count ? ", " : "", RUN_EVENT_NAMES[event]);
    for (size_t i = 1; i < list.count; i++)
        list.items[i] = list.items[i] == ' ' && list.items[i - 1] != ',' ? '-' : list.items[i];
    Error cause = *error;
    error_set(error,
              "%s; a moment is a time from %g to %g%s, frame:K, a share such as 50%%, or one of %s",
              cause.message, desc->start_time, desc->end_time, time_spec_unit(desc), list.items);
    free(list.items);
    return false;
}

bool time_spec_fail(const char *text, const RunDesc *desc, Error *error) {
    return FAIL(error, "there is no moment \"%.200s\"", text) || fail_with_hint(desc, NULL, error);
}

bool time_spec_resolve(TimeSpec spec, const char *text, const RunDesc *desc,
                       const RunActivity *activity, double *time, Error *error) {
    double start = desc->start_time, length = desc->end_time - start;
    *time = spec.kind == TIME_SPEC_SECONDS   ? spec.number
            : spec.kind == TIME_SPEC_PERCENT ? start + length * spec.number / 100
            : activity                       ? activity->event_times[spec.event] + spec.number
                                             : NAN;
    if (isnan(*time))
        return !activity || FAIL(error, "\"%s\" never happens in this run", text) ||
               fail_with_hint(desc, activity, error);
    // A time that was copied from a label may have been rounded past the end.
    double tolerance = 1e-4 * length;
    if (*time < start - tolerance || *time > desc->end_time + tolerance)
        return FAIL(error, "\"%s\" is outside the run", text) ||
               fail_with_hint(desc, activity, error);
    *time = scalar_clamp(*time, start, desc->end_time);
    return true;
}
