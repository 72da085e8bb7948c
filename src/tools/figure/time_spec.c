// The grammar of --at.
#include "tools/figure/time_spec.h"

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
    return match_name(&text, name) &&
           (!*text || ((*text == '+' || *text == '-') && parse_seconds(text, &spec->number)));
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
