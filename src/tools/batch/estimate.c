#include "tools/batch/estimate.h"

#include "core/base/clock.h"
#include "run/run_cache.h"
#include "run/simulate.h"
#include "run/source_run.h"
#include "tools/batch/film_timing.h"
#include "tools/batch/job.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_cache.h"
#include "tools/movie/panel_plan.h"

#include <sys/stat.h>

#define MAX_DRY_SIMULATION_SECONDS 1.0 // s

// A figure is not drawn to be timed. It is taken to cost about this.
#define FIGURE_SECONDS 2.0
#define FIGURE_BYTES 500e3

// A film with anchors is often timed at far fewer samples than it gets. With more, less of each
// frame is reused, and edges get four times the rays. Both are fitted to the examples.
#define REUSE_EXPONENT 1.1
enum { FINE_EDGE_WORK = 13 };

typedef struct {
    const Batch *batch;
    const Job *job;
    EstimateLimits limits;
    ExecContext exec;
    Source *source; // the one that is being timed
    const RunCase *run_case;
    JobCost *cost;
} JobEstimator;

int effective_samples(RenderMode mode, int samples) {
    int side = (int)ceil(sqrt(samples));
    return mode == MODE_PHONG ? side * side : samples;
}

double job_cost_work(const JobCost *cost, int samples) {
    if (!cost->has_anchors)
        return samples;
    return scalar_pow(samples, REUSE_EXPONENT) +
           (samples >= FINE_EDGE_SAMPLES ? FINE_EDGE_WORK : 0);
}

double job_cost_seconds(const JobCost *cost, int samples) {
    return cost->start + (double)cost->outdated *
                             (cost->frame_base + job_cost_work(cost, samples) * cost->frame_slope);
}

double job_cost_bytes(const JobCost *cost) {
    return (double)cost->outdated * cost->frame_bytes +
           (cost->outdated ? (double)cost->frames * cost->movie_bytes : 0);
}

static bool is_first_with_its_run(const Batch *batch, const Job *job) {
    for (const Job *other = batch->jobs.items; job->motions.count && other < job; other++)
        if (other->motions.count && other->cost.simulating > 0 &&
            hash_equal(other->motions.items[0], job->motions.items[0]))
            return false;
    return true;
}

double estimate_seconds(const Batch *batch) {
    double seconds = 0;
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++)
        seconds += job_cost_seconds(&job->cost, effective_samples(job->mode, job_samples(job))) +
                   (is_first_with_its_run(batch, job) ? job->cost.simulating : 0);
    return seconds;
}

double estimate_bytes(const Batch *batch) {
    double bytes = 0;
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++)
        bytes += job_cost_bytes(&job->cost) +
                 (is_first_with_its_run(batch, job) ? job->cost.run_bytes : 0);
    return bytes;
}

typedef struct {
    double deadline;
    long done;
    bool has_passed;
} Deadline;

static bool check_deadline(void *context, const char *stage, long done, long total) {
    Deadline *deadline = context;
    (void)stage;
    deadline->done = done;
    deadline->has_passed = done > 1 && done < total && clock_seconds() > deadline->deadline;
    return !deadline->has_passed;
}

// Simulates only the start of the run, and gives a variant that ends there.
static bool simulate_start(JobEstimator *estimator, long keyframes, Run *run, Error *error) {
    Source *source = estimator->source;
    source_close(source);
    if (!job_open_source(estimator->job, estimator->run_case, source, &estimator->exec, error) ||
        !simulate_source(source, NULL, rate_time(source->desc.scene.time.fps, keyframes - 1),
                         &estimator->exec, error))
        return false;
    *run = source_peek_run(source);
    run->desc.keyframe_count = (long)run->tpk->keyframes.count;
    run->desc.end_time = run->tpk->keyframes.items[run->desc.keyframe_count - 1].time;
    run->desc.is_truncated = true;
    run->desc.scene.render.ramps.count = run->desc.scene.shots.count = 0;
    return true;
}

static bool load_cached_run(JobEstimator *estimator) {
    char *path = run_cache_path(estimator->batch->runs, motion_fingerprint(estimator->source));
    bool found = run_cache_try_load(estimator->source, path, &estimator->exec);
    free(path);
    return found;
}

static bool simulate_dry(JobEstimator *estimator, Run *run, Error *error) {
    Source *source = estimator->source;
    double start = clock_seconds(), whole = (double)source->desc.keyframe_count;
    Deadline deadline = {start + MAX_DRY_SIMULATION_SECONDS};
    ExecContext limited = {estimator->exec.cpu, &(Progress){&deadline, check_deadline, NULL}};
    bool ok = simulate_source(source, NULL, INFINITY, &limited, error);
    double scale = deadline.has_passed ? whole / (double)deadline.done : 1;
    estimator->cost->simulating += (clock_seconds() - start) * scale;
    if (ok)
        *run = source_peek_run(source);
    else if (!deadline.has_passed || !simulate_start(estimator, deadline.done, run, error))
        return false;
    struct stat file = {0};
    fstat(run->tpk->descriptor, &file);
    estimator->cost->run_bytes += (double)file.st_size * scale;
    return true;
}

static bool get_run(JobEstimator *estimator, Run *run, Error *error) {
    if (estimator->limits.is_dry_run && !source_has_run(estimator->source) &&
        !load_cached_run(estimator))
        return simulate_dry(estimator, run, error);
    return source_run(estimator->source, &estimator->exec, run, error);
}

// How many frames are yet to be rendered; -1 if that is all of them.
static bool count_outdated(const JobEstimator *estimator, const FilmSources *sources,
                           long *outdated, Error *error) {
    const Job *job = estimator->job;
    bool is_movie = job->entry->type == JOB_MOVIE, ok = true;
    *outdated = -1;
    if (estimator->limits.job_seconds > 0 || film_sources_need_run(sources) ||
        job->frame == FRAME_UNKNOWN)
        return true;
    char *path = batch_path(estimator->batch, is_movie ? job->folder : job->file);
    FrameStore store = {is_movie ? path : NULL, is_movie ? NULL : path};
    ok = film_sources_fingerprint(sources, &store.stamp, error) &&
         frame_store_plan_shots(&store, sources, error);
    if (!is_movie && still_has_own_framing(sources, job->framing))
        still_mark_stamp(&store.stamp);
    long frames = !is_movie ? 1 : job->frames ? job->frames : frame_cache_film_length(&store, 0);
    FrameScan scan = {0};
    if (ok && frames) {
        ok = frame_cache_scan(&store, (FrameRange){job->frame, frames, 1}, &estimator->exec, &scan,
                              error);
        *outdated = (long)scan.outdated.count;
    }
    free(scan.outdated.items);
    frame_store_free(&store);
    free(path);
    return ok;
}

// Every codec takes an even side of 16 or more, which a panel's need not be.
static int encodable_side(int pixels) { return pixels < 16 ? 16 : pixels + pixels % 2; }

// Adds the cost of a film's one source, or of one of its panels, which is timed as a film of its
// own.
static bool estimate_panel(JobEstimator *estimator, const FilmSources *panels, size_t index,
                           Error *error) {
    JobCost *cost = estimator->cost;
    long guess = edit_guess_frames(&estimator->source->desc);
    Run run;
    if (!get_run(estimator, &run, error))
        return false;
    bool is_retimed = run.desc.scene.render.ramps.count || run.desc.scene.shots.count;
    PanelPlan plan;
    if (panels && !panel_plan_make(&plan, panels, error))
        return false;
    if (panels) {
        RenderSettings *render = &run.desc.scene.render;
        panel_plan_adapt(&plan, index, &run.desc.scene);
        render->width = encodable_side(render->width);
        render->height = encodable_side(render->height);
        // The shots' moments are the first run's.
        run.desc.scene.shots.count = index ? 0 : run.desc.scene.shots.count;
    }
    double start = clock_seconds();
    Film film = {0};
    bool ok = source_show(estimator->source, VIEW_PICTURE, &estimator->exec, &run, error) &&
              film_plan(&film, &run, -1, error) && film_plan_shots(&film, NULL, NULL, error);
    cost->start += clock_seconds() - start;
    if (ok && !cost->frames)
        cost->frames = is_retimed ? film.edit.frames : guess;
    cost->outdated = cost->outdated < 0 ? cost->frames : cost->outdated;
    ok = ok && film_timing_measure(estimator->job, &film, estimator->limits, &estimator->exec, cost,
                                   error);
    film_free(&film);
    return ok;
}

static bool estimate_film(JobEstimator *estimator, Error *error) {
    const Job *job = estimator->job;
    JobCost *cost = estimator->cost;
    double start = clock_seconds();
    FilmSources sources;
    bool ok = job_open_film(job, &sources, &estimator->exec, error) &&
              count_outdated(estimator, &sources, &cost->outdated, error);
    cost->start = clock_seconds() - start;
    cost->frames = job->entry->type == JOB_STILL ? 1 : job->frames;
    estimator->limits.seconds /= scalar_max(1, (double)sources.count);
    estimator->limits.job_seconds /= scalar_max(1, (double)sources.count);
    for (size_t i = 0; ok && cost->outdated && i < sources.count; i++) {
        estimator->source = &sources.items[i];
        estimator->run_case = &sources.cases.items[i];
        ok = estimate_panel(estimator, sources.count > 1 ? &sources : NULL, i, error);
    }
    film_sources_close(&sources);
    return ok;
}

static bool estimate_figure(JobEstimator *estimator, Error *error) {
    if (estimator->job->is_up_to_date)
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < estimator->job->inputs.count; i++) {
        RunCase input = {estimator->job->inputs.items[i]};
        Source source;
        JobEstimator own = *estimator;
        own.source = &source;
        own.run_case = &input;
        ok = job_open_source(own.job, &input, &source, &own.exec, error) &&
             get_run(&own, &(Run){0}, error);
        source_close(&source);
    }
    estimator->cost->frames = estimator->cost->outdated = 1;
    estimator->cost->frame_base = FIGURE_SECONDS;
    estimator->cost->frame_bytes = FIGURE_BYTES;
    return ok;
}

bool estimate_job(const Batch *batch, const Job *job, EstimateLimits limits,
                  const ExecContext *exec, JobCost *cost, Error *error) {
    *cost = (JobCost){0};
    JobEstimator estimator = {batch, job, limits, *exec, .cost = cost};
    estimator.exec.cache_folder = limits.is_dry_run ? NULL : batch->runs;
    bool ok = (job->entry->type == JOB_FIGURE ? estimate_figure : estimate_film)(&estimator, error);
    if (!ok)
        *cost = (JobCost){0};
    cost->is_known = ok;
    return ok;
}
