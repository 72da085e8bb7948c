// Frame rates to and from text, by continued fractions.
#include "core/model/rate.h"

#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// With larger terms, an MP4's 32-bit time fields overflow and frames are lost.
enum { MAX_TERM = 1000000 };

static bool in_range(double fps) { return fps >= 0.001 && fps <= 1e6; }

static bool from_fraction(long frames, long seconds, Rate *rate) {
    if (seconds == 0 || !in_range((double)frames / (double)seconds))
        return false;
    long divisor = frames;
    for (long rest = seconds; rest;) {
        long remainder = divisor % rest;
        divisor = rest;
        rest = remainder;
    }
    *rate = (Rate){(int32_t)(frames / divisor), (int32_t)(seconds / divisor)};
    return rate->frames <= MAX_TERM && rate->seconds <= MAX_TERM;
}

bool rate_from_number(double fps, Rate *rate) {
    if (!in_range(fps))
        return false;
    static const long ntsc_numerators[] = {24000, 30000, 48000, 60000, 120000};
    for (size_t i = 0; i < COUNT_OF(ntsc_numerators); i++)
        if (fabs(fps - (double)ntsc_numerators[i] / 1001) < 0.0005)
            return from_fraction(ntsc_numerators[i], 1001, rate);
    // The continued fraction, until it is as exact as the number or its terms grow too large. So
    // 12.5 is 25/2, and 33.333333 is 100/3.
    double frames = 1, seconds = 0, frames_before = 0, seconds_before = 1;
    for (double rest = fps; fabs(frames - fps * seconds) > 1e-9;) {
        double whole = floor(rest + 1e-9), next_frames = whole * frames + frames_before;
        double next_seconds = whole * seconds + seconds_before;
        if (next_frames > MAX_TERM || next_seconds > MAX_TERM)
            break;
        frames_before = frames;
        seconds_before = seconds;
        frames = next_frames;
        seconds = next_seconds;
        rest = 1 / fabs(rest - whole);
    }
    return from_fraction(lround(frames), lround(seconds), rate);
}

bool rate_parse(const char *text, Rate *rate) {
    if (!strchr(text, '/')) {
        char *end;
        double number = strtod(text, &end);
        return !*end && rate_from_number(number, rate);
    }
    long frames, seconds;
    return text_parse_count(&text, INT32_MAX, &frames) && *text++ == '/' &&
           text_parse_count(&text, INT32_MAX, &seconds) && !*text &&
           from_fraction(frames, seconds, rate);
}

void rate_to_text(Rate rate, char text[RATE_TEXT_BYTES]) {
    if (rate.seconds == 1)
        snprintf(text, RATE_TEXT_BYTES, "%d", rate.frames);
    else
        snprintf(text, RATE_TEXT_BYTES, "%d/%d", rate.frames, rate.seconds);
}
