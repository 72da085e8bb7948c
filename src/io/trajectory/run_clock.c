// Keyframes need times that rise. A file may have times, steps or neither, and may start them
// again.
#include "io/trajectory/import.h"
#include "io/trajectory/units.h"

// Seconds. Dividing by less could overflow.
#define SHORTEST_INTERVAL 1e-30
#define LATEST_TIME 1e30

// Snapshots a second, when each is one frame of the film. A short run is shown more slowly.
static double showing_rate(size_t snapshots) {
    return snapshots > 60 ? 30 : snapshots > 30 ? 15 : 10;
}

static double first_interval(const double *readings, size_t count) {
    for (size_t k = 1; k < count; k++)
        if (readings[k] > readings[k - 1])
            return readings[k] - readings[k - 1];
    return 0;
}

// Where the clock goes back or stands still, the run goes on after the interval that it last had.
static size_t carry_on(Clock *clock, double interval) {
    double *times = clock->times.items, offset = 0, previous = times[0];
    size_t first_restart = 0;
    for (size_t k = 1; k < clock->times.count; k++) {
        double reading = times[k];
        if (reading > previous) {
            interval = reading - previous;
        } else {
            offset = times[k - 1] + interval - reading;
            first_restart = clock->restarts++ ? first_restart : k;
        }
        times[k] = reading + offset;
        previous = reading;
    }
    return first_restart;
}

static bool check_times(const Clock *clock, const RawTrajectory *recording, Error *error) {
    const double *times = clock->times.items;
    for (size_t k = 0; k < clock->times.count; k++)
        if (!(fabs(times[k]) < LATEST_TIME) ||
            (k && !(times[k] - times[k - 1] >= SHORTEST_INTERVAL)))
            return FAIL(error,
                        "%s:%ld: this snapshot's time, %g, is too large, or too near the one "
                        "before; --timestep sets another",
                        recording_file(recording, recording_moment(recording, k)),
                        recording_moment(recording, k)->line, times[k]);
    return true;
}

// Counts Unix times from the first. They are rounded to microseconds, all that a double keeps.
static void subtract_epoch(Clock *clock, const RawTrajectory *recording) {
    double *times = clock->times.items, first = times[0], unit = unix_time_unit(first);
    size_t count = clock->times.count;
    if (recording->format != FORMAT_CSV || unit == 0 || (clock->unit && unit != 1))
        return;
    const char *name = columns_heading(&recording->columns, ROLE_TIME)->name;
    // A simulated time may be as large, but would hardly start there and last under a day or so.
    if (!strstr(name, "stamp") && !(times[count - 1] - first < 1e-4 * first))
        return;
    clock->epoch = first * unit;
    clock->epoch_unit = unit;
    clock->unit = "s";
    bool is_coarse = true;
    for (size_t k = 1; k < count; k++)
        is_coarse &= (times[k] - times[k - 1]) * unit > 2e-6;
    for (size_t k = 0; k < count; k++)
        times[k] =
            is_coarse ? round((times[k] - first) * unit * 1e6) / 1e6 : (times[k] - first) * unit;
}

// topple's own table of a run with no times has its steps in both columns.
static bool times_are_steps(const RawTrajectory *recording) {
    const Columns *columns = &recording->columns;
    bool same = !recording->time_unit && columns_have(columns, ROLE_STEP) &&
                strcmp(columns_heading(columns, ROLE_STEP)->name, "step") == 0;
    for (size_t k = 0; same && k < recording_length(recording); k++)
        same = recording_moment(recording, k)->time == recording_moment(recording, k)->step;
    return same;
}

// From steps or frames to a time at which to play them.
static void set_playback_times(Clock *clock) {
    double *times = clock->times.items;
    size_t count = clock->times.count;
    double start = times[0], span = times[count - 1] - start;
    clock->rate = showing_rate(count);
    clock->count_start = start;
    clock->count_rate = count > 1 ? span / (double)(count - 1) * clock->rate : clock->rate;
    for (size_t k = 0; k < count; k++)
        times[k] = k ? (times[k] - start) * (double)(count - 1) / span / clock->rate : 0;
}

static void count_snapshots(Clock *clock) {
    clock->has_steps = false;
    for (size_t k = 0; k < clock->times.count; k++)
        clock->times.items[k] = (double)k;
}

bool clock_read(Clock *clock, const RawTrajectory *recording, const Trajectory *options,
                const Progress *progress, Error *error) {
    size_t count = recording_length(recording), timed = 0, stepped = 0;
    for (size_t k = 0; k < count; k++) {
        timed += (size_t)!isnan(recording_moment(recording, k)->time);
        stepped += (size_t)!isnan(recording_moment(recording, k)->step);
    }
    bool is_given = !isnan(options->timestep),
         has_times = timed == count && !is_given && !times_are_steps(recording);
    if (timed && timed < count && !is_given)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: only %zu of its %zu snapshots have a time, so none is used",
                      recording->name, timed, count);
    *clock = (Clock){.is_real = has_times || is_given, .has_steps = stepped == count};
    ARRAY_RESIZE(clock->times, count);
    double *times = clock->times.items;
    for (size_t k = 0; k < count; k++) {
        const Stretch *moment = recording_moment(recording, k);
        times[k] = has_times ? moment->time : clock->has_steps ? moment->step : (double)k;
    }
    double interval = first_interval(times, count);
    // A clock that never moves tells nothing. In XYZ, "timestep" may even be a step's length.
    if (interval == 0 && count > 1) {
        clock->is_real = is_given;
        count_snapshots(clock);
    } else if (has_times) {
        clock->unit = recording->time_unit;
    }
    size_t restart = carry_on(clock, interval);
    if (restart)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s:%ld: the %s goes back or repeats here (%zu such in all); the run is "
                      "taken to carry on",
                      recording_file(recording, recording_moment(recording, restart)),
                      recording_moment(recording, restart)->line, has_times ? "time" : "step",
                      clock->restarts);
    if (!clock->is_real) {
        if (restart) // steps that carry on would not be the file's
            count_snapshots(clock);
        set_playback_times(clock);
        return check_times(clock, recording, error);
    }
    if (has_times)
        subtract_epoch(clock, recording);
    for (size_t k = 0; is_given && k < count; k++)
        times[k] *= options->timestep;
    clock->rate =
        count > 1 ? (double)(count - 1) / (times[count - 1] - times[0]) : showing_rate(count);
    return check_times(clock, recording, error);
}
