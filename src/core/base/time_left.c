// Compares the rates over two consecutive sliding windows. A mean over the whole job would mislead:
// a collapse costs little before the hit, and much after it.
#include "core/base/time_left.h"

#include <math.h>
#include <string.h>

// A window lasts this fraction of the time so far, and at least MIN_WINDOW seconds.
#define WINDOW_FRACTION 0.1
#define MIN_WINDOW 0.5

// Reports this close, as a fraction of a window, make one sample. Frames that are made side by side
// finish together, and so count together.
#define SAMPLE_FRACTION 0.05

// The most that the rates of the two windows differ by if they are steady.
#define STEADY_RATIO 1.4

enum { MIN_SAMPLES_PER_WINDOW = 2 };

static double window_at(const TimeLeft *history, double time) {
    return fmax(WINDOW_FRACTION * (time - history->start), MIN_WINDOW);
}

void time_left_add(TimeLeft *history, double time, long done) {
    if (!history->count)
        history->start = time;
    if (!history->count ||
        time - history->sample_start > SAMPLE_FRACTION * window_at(history, time)) {
        if (history->count == TIME_LEFT_SAMPLES)
            memmove(history->samples, history->samples + 1,
                    (size_t)--history->count * sizeof *history->samples);
        history->count++;
        history->sample_start = time;
    }
    history->samples[history->count - 1].time = time;
    history->samples[history->count - 1].done = done;
}

// The sample that starts the window which ends at this one; negative if there is none.
static int window_start(const TimeLeft *history, int end, double window) {
    int start = end - MIN_SAMPLES_PER_WINDOW;
    while (start >= 0 && history->samples[end].time - history->samples[start].time < window)
        start--;
    return start;
}

static double rate_between(const TimeLeft *history, int start, int end) {
    return (double)(history->samples[end].done - history->samples[start].done) /
           (history->samples[end].time - history->samples[start].time);
}

Trend time_left_estimate(const TimeLeft *history, long total, double *seconds) {
    if (!history->count)
        return TREND_UNKNOWN;
    int last = history->count - 1;
    double window = window_at(history, history->samples[last].time);
    int middle = window_start(history, last, window), first = window_start(history, middle, window);
    if (first < 0)
        return TREND_UNKNOWN;
    double recent = rate_between(history, middle, last),
           earlier = rate_between(history, first, middle);
    if (recent <= 0 || recent > STEADY_RATIO * earlier)
        return TREND_UNKNOWN;
    *seconds = (double)(total - history->samples[last].done) / recent;
    return earlier > STEADY_RATIO * recent ? TREND_SLOWING : TREND_STEADY;
}
