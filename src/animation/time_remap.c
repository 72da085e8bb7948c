// Builds a piecewise time curve with smoothstep transitions, and inverts it by bisection.
#include "animation/time_remap.h"

#include "core/math/scalar.h"

#include <stdbool.h>

// An interval of the run in which one ramp applies, or none.
typedef struct {
    double start, end, speed;
    const Spell *spell;
} SpeedInterval;

typedef ARRAY(SpeedInterval) SpeedIntervals;

static SpeedInterval interval_from(double start, Spell whole, const Spell *spells, size_t count) {
    SpeedInterval interval = {start, whole.end, whole.speed, NULL};
    for (const Spell *spell = spells; spell < spells + count; spell++) {
        if (spell->end <= start)
            continue;
        interval.end = scalar_min(interval.end, spell->start > start ? spell->start : spell->end);
        if (spell->start <= start && (!interval.spell || spell->speed < interval.speed)) {
            interval.spell = spell;
            interval.speed = spell->speed;
        }
    }
    return interval;
}

static SpeedIntervals split_into_intervals(Spell whole, const Spell *spells, size_t count) {
    SpeedIntervals intervals = {0};
    double time = whole.start;
    do {
        SpeedInterval next = interval_from(time, whole, spells, count);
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
    const Spell *cause = neighbour->spell ? neighbour->spell : interval->spell;
    return (SpeedTransition){cause ? cause->ease : 0, neighbour->speed};
}

// Seconds of the run.
static double run_duration(SpeedTransition transition, double speed) {
    return transition.length * (transition.speed + speed) / 2;
}

static void add_segment(Pace *pace, double run_start, double length, double first_speed,
                        double last_speed) {
    ARRAY_PUSH(pace->pieces,
               (PacePiece){pace->film_length, run_start, length, first_speed, last_speed});
    pace->film_length += length;
}

static void add_interval(Pace *pace, SpeedInterval interval, SpeedTransition in,
                         SpeedTransition out) {
    double available = interval.end - interval.start, speed = interval.speed;
    // In a short gap between slow ramps, returning to full speed would look jerky.
    if (!interval.spell && in.length > 0 && out.length > 0) {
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
        add_segment(pace, interval.start, in.length, in.speed, speed);
    if (needed <= available)
        add_segment(pace, interval.start + run_duration(in, speed), (available - needed) / speed,
                    speed, speed);
    if (out.length > 0)
        add_segment(pace, interval.end - run_duration(out, speed), out.length, speed, out.speed);
}

Pace pace_make(Spell whole, const Spell *spells, size_t count) {
    Pace pace = {0};
    SpeedIntervals intervals = split_into_intervals(whole, spells, count);
    for (size_t i = 0; i < intervals.count; i++) {
        const SpeedInterval *interval = &intervals.items[i];
        add_interval(&pace, *interval, transition_toward(interval, i > 0 ? interval - 1 : NULL),
                     transition_toward(interval, i + 1 < intervals.count ? interval + 1 : NULL));
    }
    free(intervals.items);
    return pace;
}

// The speed follows smoothstep, 3 u^2 - 2 u^3, and this is its integral.
static double run_elapsed(const PacePiece *piece, double elapsed) {
    double steady = elapsed * piece->first_speed, change = piece->last_speed - piece->first_speed;
    if (change == 0 || elapsed <= 0)
        return steady;
    double u = elapsed / piece->film_length;
    return steady + change * piece->film_length * (u < 1 ? u * u * u * (1 - u / 2) : u - 0.5);
}

static const PacePiece *find_segment(const Pace *pace, double time, bool in_run) {
    size_t low = 0, high = pace->pieces.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        const PacePiece *piece = &pace->pieces.items[middle];
        *((in_run ? piece->run_start : piece->film_start) <= time ? &low : &high) = middle;
    }
    return &pace->pieces.items[low];
}

double pace_run_time(const Pace *pace, double film_time) {
    const PacePiece *piece = find_segment(pace, film_time, false);
    return piece->run_start + run_elapsed(piece, film_time - piece->film_start);
}

double pace_film_time(const Pace *pace, double run_time) {
    enum { BISECTIONS = 100 };
    const PacePiece *piece = find_segment(pace, run_time, true);
    double target = run_time - piece->run_start;
    if (target <= 0 || piece->first_speed == piece->last_speed)
        return piece->film_start + target / piece->first_speed;
    double low = 0, high = target / scalar_min(piece->first_speed, piece->last_speed);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(run_elapsed(piece, middle) < target ? &low : &high) = middle;
    }
    return piece->film_start + high;
}
