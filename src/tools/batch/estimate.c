#include "tools/batch/estimate.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "run/run_cache.h"
#include "run/simulate.h"
#include "tools/batch/job.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_cache.h"
#include "tools/movie/time_estimate.h"
#include "tools/movie/timing_probe.h"

#include <sys/stat.h>

#define LONGEST_DRY_SIMULATION 1.0 // s

// A figure is not drawn to be timed. It is taken to cost about this.
#define FIGURE_SECONDS 2.0
#define FIGURE_BYTES 500e3

// The most that samples are multiplied by from one timing to the next.
#define LONGEST_LEAP 32.0

enum { PROBING_SAMPLES = 4, ENOUGH_FRAMES = 6, MAX_FRAMES_TIMED = 200 };

typedef struct {
    const Batch *batch;
    const Job *job;
    Allowance allowance;
    ExecContext exec;
    Input input;
    Cost *cost;
} Work;

int samples_in_effect(RenderMode mode, int samples) {
    int side = (int)ceil(sqrt(samples));
    return mode == MODE_PHONG ? side * side : samples;
}

double cost_seconds(const Cost *cost, int samples) {
    return cost->start + (double)cost->due * (cost->frame_base + samples * cost->frame_slope);
}

double cost_bytes(const Cost *cost) {
    return (double)cost->due * cost->frame_bytes +
           (cost->due ? (double)cost->frames * cost->movie_bytes : 0);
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
        seconds += cost_seconds(&job->cost, samples_in_effect(job->mode, job_samples(job))) +
                   (is_first_with_its_run(batch, job) ? job->cost.simulating : 0);
    return seconds;
}

double estimate_bytes(const Batch *batch) {
    double bytes = 0;
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++)
        bytes +=
            cost_bytes(&job->cost) + (is_first_with_its_run(batch, job) ? job->cost.run_bytes : 0);
    return bytes;
}

typedef struct {
    double deadline;
    long done;
    bool has_passed;
} Deadline;

static bool is_in_time(void *context, const char *stage, long done, long total) {
    Deadline *deadline = context;
    (void)stage;
    deadline->done = done;
    deadline->has_passed = done > 1 && done < total && clock_seconds() > deadline->deadline;
    return !deadline->has_passed;
}

// Passes the run's start off as all of it.
static bool simulate_start(Work *work, size_t index, long keyframes, Error *error) {
    Input *input = &work->input;
    input_close(input);
    if (!job_open_input(work->job, index, input, &work->exec, error) ||
        !input_simulate_afresh(input, NULL, rate_time(input->scene.time.fps, keyframes - 1),
                               &work->exec, error))
        return false;
    input->keyframe_count = (long)input->keyframes.keyframes.count;
    input->end_time = input->keyframes.keyframes.items[input->keyframe_count - 1].time;
    input->scene.render.ramps.count = 0;
    return true;
}

static bool borrow_run(Work *work) {
    char *path = kept_run_path(work->batch->runs, fingerprint_motion(&work->input));
    bool found = kept_run_borrow(&work->input, path, &work->exec);
    free(path);
    return found;
}

static bool simulate_dry(Work *work, size_t index, Error *error) {
    Input *input = &work->input;
    if (input_has_keyframes(input) || borrow_run(work))
        return true;
    double start = clock_seconds(), whole = (double)input->keyframe_count;
    Deadline deadline = {start + LONGEST_DRY_SIMULATION};
    ExecContext hurried = {work->exec.cpu, &(Progress){&deadline, is_in_time, NULL}};
    bool ok = input_simulate_afresh(input, NULL, INFINITY, &hurried, error);
    double scale = deadline.has_passed ? whole / (double)deadline.done : 1;
    work->cost->simulating += (clock_seconds() - start) * scale;
    if (!ok && (!deadline.has_passed || !simulate_start(work, index, deadline.done, error)))
        return false;
    struct stat run = {0};
    fstat(input->keyframes.descriptor, &run);
    work->cost->run_bytes += (double)run.st_size * scale;
    return true;
}

static bool have_run(Work *work, size_t index, Error *error) {
    return work->allowance.is_dry
               ? simulate_dry(work, index, error)
               : input_simulate(&work->input, NULL, INFINITY, &work->exec, error);
}

// How many frames are yet to be rendered; -1 if that is all of them.
static bool count_due(const Work *work, long *due, Error *error) {
    const Job *job = work->job;
    bool is_movie = job->entry->type == JOB_MOVIE, ok = true;
    *due = -1;
    if (work->allowance.share > 0 || fingerprint_needs_run(&work->input))
        return true;
    char *path = batch_path(work->batch, is_movie ? job->folder : job->file);
    FrameStore store = {is_movie ? path : NULL, is_movie ? NULL : path};
    ok = fingerprint_film(&work->input, &store.stamp, error);
    long frames = !is_movie ? 1 : job->frames ? job->frames : stocktake_film_length(&store, 0);
    FrameScan scan = {0};
    if (ok && frames) {
        ok = stocktake(&store, (FrameRange){job->entry->frame, frames, 1}, &work->exec, &scan,
                       error);
        *due = (long)scan.due.count;
    }
    free(scan.due.items);
    free(path);
    return ok;
}

typedef struct {
    int samples;
    TrialResult result;
} Datum;

static bool time_frames(Work *work, const CameraAnimation *animation, long count, Datum *point,
                        Error *error) {
    const Job *job = work->job;
    Trial trial = {{0, animation->timeline.frames, 1}, 1, NULL, job_video_quality(job)};
    if (job->entry->type == JOB_MOVIE)
        trial.movie_extension = path_extension(job->file);
    else
        trial.range =
            (FrameRange){lround(timeline_clamp(&animation->timeline, job->entry->frame)), 1, 1};
    // Threads take a frame each, and a last round that is not full would leave some idle.
    long threads = pool_threads(work->exec.cpu.pool);
    count -= count > threads ? count % threads : 0;
    trial.count = count < trial.range.count ? count : trial.range.count;
    work->input.scene.render.samples = point->samples;
    return trial_run(&trial, animation, &work->exec, &point->result, error);
}

// The line keeps to `best`. Noise must not make more samples seem free.
static void fit_line(Cost *cost, Datum low, Datum high, Datum best) {
    double slope = high.samples > low.samples
                       ? (high.result.seconds - low.result.seconds) / (high.samples - low.samples)
                       : 0;
    double average = best.result.seconds / best.samples;
    cost->frame_slope = scalar_clamp(slope, 0.05 * average, average);
    cost->frame_base = best.result.seconds - best.samples * cost->frame_slope;
    cost->frame_bytes = best.result.png_bytes;
    cost->movie_bytes = best.result.movie_bytes;
}

static int samples_for(const Work *work, double frame_seconds, double most) {
    const Cost *cost = work->cost;
    double samples = (frame_seconds - cost->frame_base) / cost->frame_slope;
    samples = scalar_clamp(samples, 1, most);
    int side = (int)sqrt(samples);
    return work->job->mode == MODE_PHONG ? side * side : (int)samples;
}

static long least_frames(const Work *work) {
    return forecast_least_frames(work->job->mode, pool_threads(work->exec.cpu.pool));
}

// Times the frames again, as near to the job's own samples as so many seconds allow.
static bool refine(Work *work, const CameraAnimation *animation, double seconds, int own,
                   Datum *best, Error *error) {
    const Cost *cost = work->cost;
    double frames = (double)cost->frames, share = work->allowance.share;
    double enough = fmin(fmax(ENOUGH_FRAMES, (double)least_frames(work)), frames);
    double each = fmin(seconds / enough, share > 0 ? share / frames : INFINITY);
    Datum next = {samples_for(work, each, fmin(own, LONGEST_LEAP * best->samples))};
    double count = seconds / (cost->frame_base + next.samples * cost->frame_slope);
    if (count < 0.8 * enough || (next.samples < best->samples && share == 0))
        return true;
    *best = next;
    return time_frames(work, animation, lround(scalar_clamp(count, enough, MAX_FRAMES_TIMED)), best,
                       error);
}

// First roughly, at 1 sample and at a few. Then twice more, since that slope may be far out.
static bool time_film(Work *work, const CameraAnimation *animation, Error *error) {
    Cost *cost = work->cost;
    double deadline = clock_seconds() + work->allowance.seconds;
    int own = work->allowance.share > 0
                  ? MAX_SAMPLES
                  : samples_in_effect(work->job->mode, job_samples(work->job));
    bool needs_slope = own > PROBING_SAMPLES;
    Datum one = {needs_slope ? 1 : own}, few = {PROBING_SAMPLES};
    if (!time_frames(work, animation, least_frames(work), &one, error) ||
        (needs_slope && !time_frames(work, animation, least_frames(work), &few, error)))
        return false;
    Datum best = needs_slope ? few : one;
    fit_line(cost, one, best, best);
    for (int step = 0; step < 2; step++) {
        if (!refine(work, animation, (deadline - clock_seconds()) / (step ? 1 : 5), own, &best,
                    error))
            return false;
        fit_line(cost, one, needs_slope && best.samples < few.samples ? few : best, best);
    }
    cost->start += best.result.start;
    return true;
}

static bool estimate_film(Work *work, Error *error) {
    const Job *job = work->job;
    Cost *cost = work->cost;
    double start = clock_seconds();
    if (!job_open_input(job, 0, &work->input, &work->exec, error) ||
        !count_due(work, &cost->due, error))
        return false;
    cost->start = clock_seconds() - start;
    const Input *input = &work->input;
    double length = (input->end_time - input->start_time) / input->scene.render.speed;
    long unramped = 1 + lround(length * rate_value(scene_film_rate(&input->scene)));
    cost->frames = job->entry->type == JOB_STILL ? 1 : job->frames;
    if (!cost->due)
        return true;
    if (!have_run(work, 0, error))
        return false;
    start = clock_seconds();
    CameraAnimation animation;
    bool ok = animation_plan(&animation, input, error);
    cost->start += clock_seconds() - start;
    if (ok && !cost->frames)
        cost->frames = input->scene.render.ramps.count ? animation.timeline.frames : unramped;
    cost->due = cost->due < 0 ? cost->frames : cost->due;
    ok = ok && time_film(work, &animation, error);
    animation_free(&animation);
    return ok;
}

static bool estimate_figure(Work *work, Error *error) {
    if (work->job->is_drawn)
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < work->job->inputs.count; i++) {
        input_close(&work->input);
        ok = job_open_input(work->job, i, &work->input, &work->exec, error) &&
             have_run(work, i, error);
    }
    work->cost->frames = work->cost->due = 1;
    work->cost->frame_base = FIGURE_SECONDS;
    work->cost->frame_bytes = FIGURE_BYTES;
    return ok;
}

bool estimate_job(const Batch *batch, const Job *job, Allowance allowance, const ExecContext *exec,
                  Cost *cost, Error *error) {
    *cost = (Cost){0};
    Work work = {batch, job, allowance, *exec, .cost = cost};
    work.exec.runs = allowance.is_dry ? NULL : batch->runs;
    bool ok = (job->entry->type == JOB_FIGURE ? estimate_figure : estimate_film)(&work, error);
    input_close(&work.input);
    if (!ok)
        *cost = (Cost){0};
    cost->is_known = ok;
    return ok;
}
