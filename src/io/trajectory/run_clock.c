// The time axis of an import. Keyframes need times that rise, but a file may have times, steps or
// neither, and may restart them.
#include "io/trajectory/import.h"
#include "io/trajectory/units.h"

// Seconds. Dividing by less could overflow.
#define MIN_INTERVAL 1e-30
#define MAX_TIME 1e30

// Snapshots a second, when each is one frame of the film. A short run is shown more slowly.
static double playback_rate(size_t snapshots) {
    return snapshots > 60 ? 30 : snapshots > 30 ? 15 : 10;
}

static double first_interval(const double *values, size_t count) {
    for (size_t k = 1; k < count; k++)
        if (values[k] > values[k - 1])
            return values[k] - values[k - 1];
    return 0;
}

// Where the clock goes back or stands still, the run goes on after the interval that it last had.
static size_t continue_after_restarts(RunClock *clock, double interval) {
    double *times = clock->times.items, offset = 0, previous = times[0];
    size_t first_restart = 0;
    for (size_t k = 1; k < clock->times.count; k++) {
        double value = times[k];
        if (value > previous) {
            interval = value - previous;
        } else {
            offset = times[k - 1] + interval - value;
            first_restart = clock->restarts++ ? first_restart : k;
        }
        times[k] = value + offset;
        previous = value;
    }
    return first_restart;
}

static bool check_times(const RunClock *clock, const RawTrajectory *raw, Error *error) {
    const double *times = clock->times.items;
    for (size_t k = 0; k < clock->times.count; k++)
        if (!(fabs(times[k]) < MAX_TIME) || (k && !(times[k] - times[k - 1] >= MIN_INTERVAL)))
            return FAIL(error,
                        "%s%s: this snapshot's time, %g, is too large, or too near the one "
                        "before; --timestep sets another",
                        raw_file_name(raw, raw_first_block(raw, k)),
                        raw_place(raw, raw_first_block(raw, k)->line).text, times[k]);
    return true;
}

// The seconds in the unit of a table's timestamps, or 0 if its times count from the run's start.
static double timestamp_unit(const RunClock *clock, const RawTrajectory *raw) {
    if (raw->format != FORMAT_CSV && raw->format != FORMAT_NUMPY)
        return 0;
    double first = clock->times.items[0], unit = unix_time_unit(first);
    double span = clock->times.items[clock->times.count - 1] - first;
    const Columns *columns = &raw->columns;
    bool is_stamp = strstr(columns_heading(columns, ROLE_TIME)->name, "stamp");
    // A simulated time may be as large, but would hardly start there and last under a day or so.
    bool is_unix = unit > 0 && (!clock->unit || unit == 1) && (is_stamp || span < 1e-4 * first);
    if (!is_stamp || !(columns_are_euroc(columns) || columns_are_tum(columns)))
        return is_unix ? unit : 0;
    // A robot's clock may count from when it was switched on. EuRoC's is in nanoseconds, unless
    // that would make over 100,000 poses a second.
    if (columns_are_euroc(columns) && !clock->unit && !is_unix &&
        span > 1e4 * (double)(clock->times.count - 1))
        return 1e-9;
    return is_unix ? unit : 1;
}

// Counts timestamps from the first. They are rounded to microseconds, all that a double keeps.
static void subtract_epoch(RunClock *clock, const RawTrajectory *raw) {
    double *times = clock->times.items, first = times[0], unit = timestamp_unit(clock, raw);
    size_t count = clock->times.count;
    if (unit == 0)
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
static bool times_are_steps(const RawTrajectory *raw) {
    const Columns *columns = &raw->columns;
    bool same = !raw->time_unit && columns_have(columns, ROLE_STEP) &&
                strcmp(columns_heading(columns, ROLE_STEP)->name, "step") == 0;
    for (size_t k = 0; same && k < raw_snapshot_count(raw); k++)
        same = raw_first_block(raw, k)->time == raw_first_block(raw, k)->step;
    return same;
}

// From steps or frames to a time at which to play them.
static void set_playback_times(RunClock *clock) {
    double *times = clock->times.items;
    size_t count = clock->times.count;
    double start = times[0], span = times[count - 1] - start;
    clock->rate = playback_rate(count);
    clock->count_start = start;
    clock->count_rate = count > 1 ? span / (double)(count - 1) * clock->rate : clock->rate;
    for (size_t k = 0; k < count; k++)
        times[k] = k ? (times[k] - start) * (double)(count - 1) / span / clock->rate : 0;
}

static void count_snapshots(RunClock *clock) {
    clock->has_steps = false;
    for (size_t k = 0; k < clock->times.count; k++)
        clock->times.items[k] = (double)k;
}

bool run_clock_read(RunClock *clock, const RawTrajectory *raw, const Trajectory *options,
                    const Progress *progress, Error *error) {
    size_t count = raw_snapshot_count(raw), timed = 0, stepped = 0;
    for (size_t k = 0; k < count; k++) {
        timed += (size_t)!isnan(raw_first_block(raw, k)->time);
        stepped += (size_t)!isnan(raw_first_block(raw, k)->step);
    }
    bool is_given = !isnan(options->timestep),
         has_times = timed == count && !is_given && !times_are_steps(raw);
    if (timed && timed < count && !is_given)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: only %zu of its %zu snapshots have a time, so none is used", raw->name,
                      timed, count);
    *clock = (RunClock){.is_real = has_times || is_given, .has_steps = stepped == count};
    ARRAY_RESIZE(clock->times, count);
    double *times = clock->times.items;
    for (size_t k = 0; k < count; k++) {
        const RowBlock *block = raw_first_block(raw, k);
        times[k] = has_times ? block->time : clock->has_steps ? block->step : (double)k;
    }
    double interval = first_interval(times, count);
    // A clock that never moves tells nothing. In XYZ, "timestep" may even be a step's length.
    if (interval == 0 && count > 1) {
        if (has_times && times[count - 1] < times[0])
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: the time only goes back, so it is not used, and the snapshots play "
                          "in the order given; --timestep spaces them in seconds",
                          raw->name);
        clock->is_real = is_given;
        count_snapshots(clock);
    } else if (has_times) {
        clock->unit = raw->time_unit;
    }
    size_t restart = continue_after_restarts(clock, interval);
    if (restart)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s%s: the %s goes back or repeats here (%zu such in all); the run is "
                      "taken to carry on",
                      raw_file_name(raw, raw_first_block(raw, restart)),
                      raw_place(raw, raw_first_block(raw, restart)->line).text,
                      has_times ? "time" : "step", clock->restarts);
    if (!clock->is_real) {
        if (restart) // steps that carry on would not be the file's
            count_snapshots(clock);
        set_playback_times(clock);
        return check_times(clock, raw, error);
    }
    if (has_times)
        subtract_epoch(clock, raw);
    for (size_t k = 0; is_given && k < count; k++)
        times[k] *= options->timestep;
    clock->rate =
        count > 1 ? (double)(count - 1) / (times[count - 1] - times[0]) : playback_rate(count);
    return check_times(clock, raw, error);
}
