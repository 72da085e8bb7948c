#include "tools/batch/film_timing.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "tools/batch/job.h"
#include "tools/movie/time_estimate.h"

// The largest factor by which the sample count grows from one timing to the next.
#define MAX_SAMPLE_GROWTH 32.0

// The most that the last timing may take, over the time that is left for it.
#define MAX_OVERTIME 3.0

enum { PROBE_SAMPLES = 4, MAX_FRAMES_TIMED = 200 };

// Seconds for a frame: base + slope * job_cost_work.
typedef struct {
    double base, slope;
} CostLine;

typedef struct {
    int samples;
    TimingResult result;
} TimingPoint;

typedef struct {
    const Job *job;
    Film *planned;
    EstimateLimits limits;
    const ExecContext *exec;
    const JobCost *cost;
    long good_count; // of frames to time
    int max_samples;
    TimingPoint best;
    // A timed frame costs more than one of the film, which shares its anchors with many others.
    CostLine film, probe;
} FilmTimer;

static FrameReuse reuse_of(const Film *film) {
    return time_estimate_reuse(&film->uncut.single.run.desc);
}

static bool time_frames(const FilmTimer *timer, long count, TimingPoint *point, Error *error) {
    const Job *job = timer->job;
    long frames = timer->planned->edit.frames;
    TimingProbe probe = {{0, frames, 1}, 1, NULL, job->video};
    if (job->entry->type == JOB_MOVIE)
        probe.movie_extension = path_extension(job->file);
    else
        probe.range =
            (FrameRange){lround(scalar_clamp((double)job->frame, 0, (double)frames - 1)), 1, 1};
    count = time_estimate_round_frames(reuse_of(timer->planned), count,
                                       pool_threads(timer->exec->cpu.pool));
    probe.count = count < probe.range.count ? count : probe.range.count;
    film_set_samples(timer->planned, point->samples);
    return timing_probe_run(&probe, timer->planned, timer->exec, &point->result, error);
}

// Noise must not make more samples seem free.
static CostLine line_through(double work, double seconds, double slope) {
    double average = seconds / work;
    slope = scalar_clamp(slope, 0.05 * average, average);
    return (CostLine){seconds - work * slope, slope};
}

// Both lines pass through the best point.
static void fit_lines(FilmTimer *timer, TimingPoint low, TimingPoint high) {
    const TimingResult *best = &timer->best.result;
    double work = job_cost_work(timer->cost, timer->best.samples),
           rise =
               job_cost_work(timer->cost, high.samples) - job_cost_work(timer->cost, low.samples),
           scale = rise > 0 ? 1 / rise : 0;
    timer->film =
        line_through(work, best->seconds, scale * (high.result.seconds - low.result.seconds));
    timer->probe = line_through(work, best->probe_seconds,
                                scale * (high.result.probe_seconds - low.result.probe_seconds));
}

static double seconds_at(const FilmTimer *timer, CostLine line, int samples) {
    return line.base + line.slope * job_cost_work(timer->cost, samples);
}

// The most samples, but at least 1, at which a timed frame and one of the film take no longer.
static int samples_within(const FilmTimer *timer, double probe_seconds, double film_seconds) {
    int samples = (int)fmin(timer->max_samples, MAX_SAMPLE_GROWTH * timer->best.samples);
    while (samples > 1 && (seconds_at(timer, timer->probe, samples) > probe_seconds ||
                           seconds_at(timer, timer->film, samples) > film_seconds))
        samples--;
    int side = (int)sqrt(samples);
    return timer->job->mode == MODE_PHONG ? side * side : samples;
}

// Times the frames again, as near to the job's own samples as so many seconds allow.
static bool refine(FilmTimer *timer, double seconds, bool is_last, Error *error) {
    double frames = (double)timer->cost->frames, job_seconds = timer->limits.job_seconds;
    double min_count = fmin((double)timer->good_count, frames),
           film_seconds = job_seconds > 0 ? job_seconds / frames : INFINITY;
    TimingPoint next = {samples_within(timer, seconds / min_count, film_seconds)};
    double count = seconds / seconds_at(timer, timer->probe, next.samples);
    // What fine edges cost differs much between scenes, so it is worth overtime to measure it.
    if (is_last && timer->cost->has_anchors && next.samples < FINE_EDGE_SAMPLES &&
        samples_within(timer, MAX_OVERTIME * seconds / min_count, film_seconds) >=
            FINE_EDGE_SAMPLES) {
        next.samples = FINE_EDGE_SAMPLES;
        count = min_count;
    }
    if (count < 0.8 * min_count || (next.samples < timer->best.samples && job_seconds == 0))
        return true;
    timer->best = next;
    return time_frames(timer, lround(scalar_clamp(count, min_count, MAX_FRAMES_TIMED)),
                       &timer->best, error);
}

// First roughly, at 1 sample and at a few. Then twice more, since that slope may be far out.
static bool time_film(FilmTimer *timer, Error *error) {
    double deadline = clock_seconds() + timer->limits.seconds;
    FrameReuse reuse = reuse_of(timer->planned);
    long threads = pool_threads(timer->exec->cpu.pool),
         count = time_estimate_rough_frames(reuse, timer->cost->frames, threads);
    timer->good_count = time_estimate_good_frames(reuse, timer->cost->frames, threads);
    // A dry run may have no time to refine, and a rough count can miss all the busy frames.
    bool must_cover_film = reuse == REUSE_ANCHORS && timer->limits.is_dry_run;
    count = must_cover_film ? timer->good_count : count;
    bool needs_slope = timer->max_samples > PROBE_SAMPLES;
    TimingPoint one = {needs_slope ? 1 : timer->max_samples}, few = {PROBE_SAMPLES};
    if (!time_frames(timer, count, &one, error) ||
        (needs_slope && !time_frames(timer, count, &few, error)))
        return false;
    timer->best = needs_slope ? few : one;
    fit_lines(timer, one, timer->best);
    for (int step = 0; step < 2; step++) {
        if (!refine(timer, (deadline - clock_seconds()) / (step ? 1 : 5), step == 1, error))
            return false;
        fit_lines(timer, one, needs_slope && timer->best.samples < few.samples ? few : timer->best);
    }
    return true;
}

bool film_timing_measure(const Job *job, Film *film, EstimateLimits limits, const ExecContext *exec,
                         JobCost *cost, Error *error) {
    FilmTimer timer = {job, film, limits, exec, cost};
    cost->has_anchors = reuse_of(film) == REUSE_ANCHORS;
    timer.max_samples =
        limits.job_seconds > 0 ? MAX_SAMPLES : effective_samples(job->mode, job_samples(job));
    if (!time_film(&timer, error))
        return false;
    cost->start += timer.best.result.startup;
    cost->frame_base += timer.film.base;
    cost->frame_slope += timer.film.slope;
    cost->frame_bytes += timer.best.result.png_bytes;
    cost->movie_bytes += timer.best.result.movie_bytes;
    return true;
}
