#include "tools/movie/sequence_check.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/base/pipeline.h"
#include "core/base/text.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_file.h"

typedef struct {
    FrameFile file;
    Hash hash;
} Slot;

typedef struct {
    Series *series;
    const SeriesRequest *request;
    const Progress *progress;
    Slot *slots;
    PngStamp first;
    long last_frame, step; // by the numbers that the frames hold
    bool is_one_run;
    bool is_plain; // untouched and consecutive
} Work;

Hash series_content(const PngStamp *stamp, long first, long count) {
    return hash_join(stamp->fingerprint, (Hash){(uint64_t)first, (uint64_t)count});
}

static const char *name_of(const Work *work, size_t item) {
    return work->series->list.frames.items[item].name;
}

static bool load(void *context, size_t slot_index, size_t item, Error *error) {
    const Work *work = context;
    Slot *slot = &work->slots[slot_index];
    char *path = path_join(work->request->folder, name_of(work, item));
    file_guard_add_input(path);
    bool ok = frame_file_load(&slot->file, path, error);
    free(path);
    slot->hash = hash_bytes(slot->file.content.items, slot->file.content.count);
    return ok;
}

static bool check_format(const Work *work, size_t item, const FrameFile *file, Error *error) {
    Series *series = work->series;
    if (file->width != series->width || file->height != series->height)
        return FAIL(error, "the frames differ in size: %s is %dx%d, but %s is %dx%d",
                    name_of(work, item), file->width, file->height, name_of(work, 0), series->width,
                    series->height);
    if (work->request->rate.frames || !file->notes.rate.frames)
        return true;
    if (series->rate.frames && !rate_equal(series->rate, file->notes.rate))
        return FAIL(error, "%s was made for another frame rate than the frames before it",
                    name_of(work, item));
    series->rate = file->notes.rate;
    return true;
}

static bool fail_mixed(const Work *work, size_t item, const PngStamp *stamp, Error *error) {
    char *parts = fingerprint_differences(&work->first, stamp);
    bool both = hash_is_set(work->first.fingerprint) && hash_is_set(stamp->fingerprint);
    error_set(error,
              "%s and %s are frames of different runs: %s%s. Render the film again, or join them "
              "with --allow-mixed",
              name_of(work, 0), name_of(work, item),
              both ? "they differ in " : "only one has topple's fingerprint", both ? parts : "");
    free(parts);
    return false;
}

// Frames may be renumbered, reversed or thinned out, but one that breaks step has been misplaced.
static bool check_run(Work *work, size_t item, const PngStamp *stamp, Error *error) {
    work->is_one_run &= hash_equal(stamp->fingerprint, work->first.fingerprint);
    long step = stamp->frame - work->last_frame;
    work->step = item == 1 ? step : work->step;
    work->last_frame = stamp->frame;
    work->is_plain &= work->is_one_run && (item == 0 || step == 1);
    if (work->request->may_mix)
        return true;
    if (!work->is_one_run)
        return fail_mixed(work, item, stamp, error);
    return item < 2 || step == work->step ||
           FAIL(error,
                "the frames are out of step: %s, %s and %s hold frames %ld, %ld and %ld of the "
                "film. Render it again, or join them with --allow-mixed",
                name_of(work, item - 2), name_of(work, item - 1), name_of(work, item),
                stamp->frame - step - work->step, stamp->frame - step, stamp->frame);
}

static bool compare(void *context, size_t slot_index, size_t item, Error *error) {
    Work *work = context;
    Series *series = work->series;
    const FrameFile *file = &work->slots[slot_index].file;
    if (item == 0) {
        series->width = file->width;
        series->height = file->height;
        work->first = file->notes.stamp;
    }
    series->content = hash_join(series->content, work->slots[slot_index].hash);
    work->is_plain = work->is_plain && frame_file_is_intact(file);
    if (!check_format(work, item, file, error) || !check_run(work, item, &file->notes.stamp, error))
        return FAIL_WITHIN(error, "%s: ", work->request->folder);
    return progress_update(work->progress, "checking", (long)item, (long)series->list.frames.count,
                           error);
}

// Missing frames at either end leave no gap, but each frame knows its film's length.
static bool check_ends(const Work *work, Error *error) {
    const SeriesRequest *request = work->request;
    long first = work->first.frame, last = work->last_frame, frames = work->first.frames;
    if (!hash_is_set(work->series->fingerprint) || request->range.count || request->may_mix ||
        last - first + 1 != (long)work->series->list.frames.count || (!first && last + 1 == frames))
        return true;
    if (!frame_folder_is_marked(request->folder, &work->first)) {
        progress_warn(
            work->progress, WARNING_SHORT_RESULT,
            "%s: these are only frames %ld to %ld of a film of %ld, so the movie is short",
            request->folder, first, last, frames);
        return true;
    }
    char *path = frame_path(request->folder, first ? 0 : last + 1);
    error_set(error,
              "%s is missing: the folder has only frames %ld to %ld of a film of %ld. Render the "
              "rest, or ask for a part with --frames A:B",
              path, first, last, frames);
    free(path);
    return false;
}

bool series_examine(Series *series, const SeriesRequest *request, const ExecContext *exec,
                    Error *error) {
    series->rate = request->rate;
    if (!frame_folder_list(request->folder, request->range, &series->list, exec->progress, error))
        return false;
    size_t count = series->list.frames.count,
           slots = exec_frame_slots(exec, count, USUAL_FRAME_FILE_BYTES);
    Work work = {series,
                 request,
                 exec->progress,
                 memory_new(slots, sizeof(Slot)),
                 .is_one_run = true,
                 .is_plain = true};
    bool ok = pipeline_run(&(Pipeline){count, slots, load, compare, &work}, exec->cpu.pool, error);
    for (size_t i = 0; i < slots; i++)
        frame_file_free(&work.slots[i].file);
    free(work.slots);
    if (work.is_one_run)
        series->fingerprint = work.first.fingerprint;
    if (work.is_plain)
        series->content = series_content(&work.first, work.first.frame, (long)count);
    return ok && check_ends(&work, error);
}

void series_free(Series *series) { frame_list_free(&series->list); }
