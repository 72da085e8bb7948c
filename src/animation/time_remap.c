// Builds a piecewise time curve with smoothstep transitions, and inverts it by bisection.
#include "animation/time_remap.h"

#include "core/math/scalar.h"

#include <stdbool.h>

// An interval of the run in which one ramp applies, or none.
typedef struct {
    double start, end, speed;
    const SpeedRamp *ramp;
} SpeedInterval;

typedef ARRAY(SpeedInterval) SpeedIntervals;

static SpeedInterval interval_from(double start, SpeedRamp whole, const SpeedRamp *ramps,
                                   size_t count) {
    SpeedInterval interval = {start, whole.end, whole.speed, NULL};
    for (const SpeedRamp *ramp = ramps; ramp < ramps + count; ramp++) {
        if (ramp->end <= start)
            continue;
        interval.end = scalar_min(interval.end, ramp->start > start ? ramp->start : ramp->end);
        if (ramp->start <= start && (!interval.ramp || ramp->speed < interval.speed)) {
            interval.ramp = ramp;
            interval.speed = ramp->speed;
        }
    }
    return interval;
}

static SpeedIntervals split_into_intervals(SpeedRamp whole, const SpeedRamp *ramps, size_t count) {
    SpeedIntervals intervals = {0};
    double time = whole.start;
    do {
        SpeedInterval next = interval_from(time, whole, ramps, count);
        if (intervals.count && intervals.items[intervals.count - 1].speed == next.speed)
            intervals.items[intervals.count - 1].end = next.end;
        else
            ARRAY_PUSH(intervals, next);
        time = next.end;
    } while (time < whole.end);
    return intervals;
}

// The transition that an interval contains, toward a slower neighbour.
typedef struct {
    double length; // seconds of film; 0 if there is none
    double speed;  // the neighbour's
} SpeedTransition;

static SpeedTransition transition_toward(const SpeedInterval *interval,
                                         const SpeedInterval *neighbour) {
    if (!neighbour || neighbour->speed > interval->speed)
        return (SpeedTransition){0, 0};
    const SpeedRamp *cause = neighbour->ramp ? neighbour->ramp : interval->ramp;
    return (SpeedTransition){cause ? cause->ease : 0, neighbour->speed};
}

// Seconds of the run.
static double run_duration(SpeedTransition transition, double speed) {
    return transition.length * (transition.speed + speed) / 2;
}

static void add_segment(TimeRemap *remap, double run_start, double length, double first_speed,
                        double last_speed) {
    ARRAY_PUSH(remap->segments,
               (TimeRemapSegment){remap->film_length, run_start, length, first_speed, last_speed});
    remap->film_length += length;
}

static void add_interval(TimeRemap *remap, SpeedInterval interval, SpeedTransition in,
                         SpeedTransition out) {
    double available = interval.end - interval.start, speed = interval.speed;
    // In a short gap between slow ramps, returning to full speed would look jerky.
    if (!interval.ramp && in.length > 0 && out.length > 0) {
        double peak_speed =
            2 * (available - run_duration(in, 0) - run_duration(out, 0)) / (in.length + out.length);
        speed = scalar_clamp(peak_speed, scalar_max(in.speed, out.speed), speed);
    }
    double needed = run_duration(in, speed) + run_duration(out, speed);
    if (needed > available) {
        in.length *= available / needed;
        out.length *= available / needed;
    }
    if (in.length > 0)
        add_segment(remap, interval.start, in.length, in.speed, speed);
    if (needed <= available)
        add_segment(remap, interval.start + run_duration(in, speed), (available - needed) / speed,
                    speed, speed);
    if (out.length > 0)
        add_segment(remap, interval.end - run_duration(out, speed), out.length, speed, out.speed);
}

TimeRemap time_remap_build(SpeedRamp whole, const SpeedRamp *ramps, size_t count) {
    TimeRemap remap = {0};
    SpeedIntervals intervals = split_into_intervals(whole, ramps, count);
    for (size_t i = 0; i < intervals.count; i++) {
        const SpeedInterval *interval = &intervals.items[i];
        add_interval(&remap, *interval, transition_toward(interval, i > 0 ? interval - 1 : NULL),
                     transition_toward(interval, i + 1 < intervals.count ? interval + 1 : NULL));
    }
    free(intervals.items);
    return remap;
}

// The speed follows smoothstep, 3 u^2 - 2 u^3, and this is its integral.
static double run_elapsed(const TimeRemapSegment *segment, double elapsed) {
    double steady = elapsed * segment->first_speed,
           change = segment->last_speed - segment->first_speed;
    if (change == 0 || elapsed <= 0)
        return steady;
    double u = elapsed / segment->film_length;
    return steady + change * segment->film_length * (u < 1 ? u * u * u * (1 - u / 2) : u - 0.5);
}

static const TimeRemapSegment *find_segment(const TimeRemap *remap, double time, bool in_run) {
    size_t low = 0, high = remap->segments.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        const TimeRemapSegment *segment = &remap->segments.items[middle];
        *((in_run ? segment->run_start : segment->film_start) <= time ? &low : &high) = middle;
    }
    return &remap->segments.items[low];
}

double time_remap_run_time(const TimeRemap *remap, double film_time) {
    const TimeRemapSegment *segment = find_segment(remap, film_time, false);
    return segment->run_start + run_elapsed(segment, film_time - segment->film_start);
}

double time_remap_film_time(const TimeRemap *remap, double run_time) {
    enum { BISECTIONS = 100 };
    const TimeRemapSegment *segment = find_segment(remap, run_time, true);
    double target = run_time - segment->run_start;
    if (target <= 0 || segment->first_speed == segment->last_speed)
        return segment->film_start + target / segment->first_speed;
    double low = 0, high = target / scalar_min(segment->first_speed, segment->last_speed);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(run_elapsed(segment, middle) < target ? &low : &high) = middle;
    }
    return segment->film_start + high;
}
