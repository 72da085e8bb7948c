// The monotonic clock, and formatting and parsing of durations.
#include "core/base/clock.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

Duration clock_format_duration(double seconds) {
    Duration duration;
    long whole = (long)(seconds + 0.5);
    if (whole >= 3600)
        snprintf(duration.text, sizeof duration.text, "%ldh %02ldm", whole / 3600, whole / 60 % 60);
    else if (whole >= 60)
        snprintf(duration.text, sizeof duration.text, "%ldm %02lds", whole / 60, whole % 60);
    else
        snprintf(duration.text, sizeof duration.text, "%lds", whole);
    return duration;
}

bool clock_parse_duration(const char *text, double *seconds) {
    static const char units[] = "dhms";
    static const double sizes[] = {86400, 3600, 60, 1};
    *seconds = 0;
    for (const char *allowed = units; *text; text += strspn(text, " ")) {
        char *end;
        double number = strtod(text, &end);
        bool is_alone = !*end && allowed == units;
        const char *unit = strchr(allowed, is_alone ? 's' : tolower((unsigned char)*end));
        if (end == text || end != text + strspn(text, "0123456789.") || !unit || !*unit)
            return false;
        *seconds += number * sizes[unit - units];
        allowed = unit + 1;
        text = end + !is_alone;
    }
    return *seconds > 0;
}
