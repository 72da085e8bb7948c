#include "tools/figure/time_spec.h"

#include "core/model/input_limits.h"

#include <ctype.h>

static bool take_seconds(const char *text, double *seconds) {
    char *end;
    *seconds = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    *seconds /= strcmp(unit, "ms") == 0 ? 1000 : 1;
    return end > text && isfinite(*seconds) &&
           (!*unit || strcmp(unit, "s") == 0 || strcmp(unit, "ms") == 0);
}

// A space in the name may be typed as a hyphen or an underscore.
static bool take_name(const char **text, const char *name) {
    const char *at = *text;
    for (; *name; name++, at++)
        if (tolower((unsigned char)*at) != *name && !(*name == ' ' && (*at == '-' || *at == '_')))
            return false;
    *text = at;
    return true;
}

static bool parse_beat(const char *text, const char *name, Beat beat, Wish *wish) {
    *wish = (Wish){BY_BEAT, beat};
    return take_name(&text, name) &&
           (!*text || ((*text == '+' || *text == '-') && take_seconds(text, &wish->number)));
}

bool wish_parse(const char *text, Wish *wish) {
    for (Beat beat = 0; beat < BEATS; beat++)
        if (parse_beat(text, BEAT_NAMES[beat], beat, wish))
            return true;
    if (parse_beat(text, "impact", BEAT_FIRST_IMPACT, wish))
        return true;
    if (take_name(&text, "frame")) {
        text += *text == ':' || *text == '=' || *text == ' ';
        long frame;
        bool ok = text_take_count(&text, MAX_FRAMES, &frame) && !*text;
        *wish = (Wish){BY_FRAME, .number = ok ? (double)frame : 0};
        return ok;
    }
    char *end;
    *wish = (Wish){BY_SHARE, .number = strtod(text, &end)};
    if (end > text && strcmp(end, "%") == 0)
        return isfinite(wish->number);
    wish->basis = BY_TIME;
    return take_seconds(text, &wish->number);
}
