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
} SequenceSlot;

typedef struct {
    FrameSequence *sequence;
    const SequenceRequest *request;
    const Progress *progress;
    SequenceSlot *slots;
    PngStamp first;
    long last_frame, step; // by the numbers that the frames hold
    ShotStamp last_shot;
    Hash shots;
    bool is_one_run;
    bool is_pristine; // untouched and consecutive
} SequenceCheck;

Hash sequence_content_hash(const PngStamp *stamp, long first, long count, Hash shots) {
    Hash film = hash_is_set(shots) ? hash_combine(stamp->fingerprint, shots) : stamp->fingerprint;
    return hash_combine(film, (Hash){(uint64_t)first, (uint64_t)count});
}

static const char *name_of(const SequenceCheck *check, size_t item) {
    return check->sequence->list.frames.items[item].name;
}

static bool load_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const SequenceCheck *check = context;
    SequenceSlot *slot = &check->slots[slot_index];
    char *path = path_join(check->request->folder, name_of(check, item));
    file_guard_add_input(path);
    bool ok = frame_file_load(&slot->file, path, error);
    free(path);
    slot->hash = hash_bytes(slot->file.content.items, slot->file.content.count);
    return ok;
}

static bool check_format(const SequenceCheck *check, size_t item, const FrameFile *file,
                         Error *error) {
    FrameSequence *sequence = check->sequence;
    if (file->width != sequence->width || file->height != sequence->height)
        return FAIL(error, "the frames differ in size: %s is %dx%d, but %s is %dx%d",
                    name_of(check, item), file->width, file->height, name_of(check, 0),
                    sequence->width, sequence->height);
    if (check->request->rate.frames || !file->metadata.rate.frames)
        return true;
    if (sequence->rate.frames && !rate_equal(sequence->rate, file->metadata.rate))
        return FAIL(error, "%s was made for another frame rate than the frames before it",
                    name_of(check, item));
    sequence->rate = file->metadata.rate;
    return true;
}

static bool fail_mixed(const SequenceCheck *check, size_t item, const PngStamp *stamp,
                       Error *error) {
    char *parts = fingerprint_differences(&check->first, stamp);
    bool both = hash_is_set(check->first.fingerprint) && hash_is_set(stamp->fingerprint);
    error_set(error,
              "%s and %s are frames of different runs: %s%s. Render the film again, or join them "
              "with --allow-mixed",
              name_of(check, 0), name_of(check, item),
              both ? "they differ in " : "only one has topple's fingerprint", both ? parts : "");
    free(parts);
    return false;
}

// A shot starts where the one before ends, or in a dissolve.
static bool follows_on(const ShotStamp *before, const ShotStamp *shot) {
    return shot->frame ? hash_equal(shot->hash, before->hash) && shot->frame == before->frame + 1
                       : before->frame + 1 == before->frames || hash_is_set(shot->outgoing);
}

// Frames may be renumbered, reversed or thinned out, but one that breaks the stride has been
// misplaced.
static bool check_run(SequenceCheck *check, size_t item, const PngStamp *stamp, Error *error) {
    check->is_one_run &= hash_equal(stamp->fingerprint, check->first.fingerprint);
    long step = stamp->frame - check->last_frame;
    check->step = item == 1 ? step : check->step;
    check->last_frame = stamp->frame;
    check->is_pristine &= check->is_one_run && (item == 0 || step == 1);
    bool has_shot = hash_is_set(stamp->shot.hash),
         is_recut = has_shot && item && step == 1 && !follows_on(&check->last_shot, &stamp->shot);
    check->last_shot = stamp->shot;
    check->shots = has_shot ? hash_combine(check->shots, shot_stamp_hash(&stamp->shot)) : (Hash){0};
    if (check->request->allow_mixed)
        return true;
    if (!check->is_one_run)
        return fail_mixed(check, item, stamp, error);
    if (is_recut)
        return FAIL(error,
                    "%s and %s are frames of different runs: they differ in shots. Render the film "
                    "again, or join them with --allow-mixed",
                    name_of(check, item - 1), name_of(check, item));
    return item < 2 || step == check->step ||
           FAIL(error,
                "the frames are out of step: %s, %s and %s hold frames %ld, %ld and %ld of the "
                "film. Render it again, or join them with --allow-mixed",
                name_of(check, item - 2), name_of(check, item - 1), name_of(check, item),
                stamp->frame - step - check->step, stamp->frame - step, stamp->frame);
}

static bool check_frame(void *context, size_t slot_index, size_t item, Error *error) {
    SequenceCheck *check = context;
    FrameSequence *sequence = check->sequence;
    const FrameFile *file = &check->slots[slot_index].file;
    if (item == 0) {
        sequence->width = file->width;
        sequence->height = file->height;
        check->first = file->metadata.stamp;
    }
    sequence->content = hash_combine(sequence->content, check->slots[slot_index].hash);
    check->is_pristine = check->is_pristine && frame_file_is_intact(file);
    if (!check_format(check, item, file, error) ||
        !check_run(check, item, &file->metadata.stamp, error))
        return FAIL_PREFIXED(error, "%s: ", check->request->folder);
    return progress_update(check->progress, "checking", (long)item,
                           (long)sequence->list.frames.count, error);
}

// Missing frames at either end leave no gap, but each frame knows its film's length, or its shot's.
static bool check_ends(const SequenceCheck *check, Error *error) {
    const SequenceRequest *request = check->request;
    long first = check->first.frame, last = check->last_frame;
    if (!hash_is_set(check->sequence->fingerprint) || request->range.count ||
        request->allow_mixed || last - first + 1 != (long)check->sequence->list.frames.count)
        return true;
    FolderMark mark = frame_folder_read_mark(request->folder, check->first.fingerprint);
    bool has_shots = hash_is_set(check->shots);
    long frames = !has_shots    ? check->first.frames
                  : mark.frames ? mark.frames
                                : last + check->last_shot.frames - check->last_shot.frame;
    if (!first && last + 1 >= frames)
        return !has_shots || !mark.frames ||
               hash_equal(mark.content,
                          sequence_content_hash(&check->first, 0, last + 1, check->shots)) ||
               FAIL(error,
                    "%s: some frames are of shots that have since changed. Render the rest, or "
                    "join them with --allow-mixed",
                    request->folder);
    if (!mark.frames) {
        progress_warn(
            check->progress, WARNING_INCOMPLETE,
            "%s: these are only frames %ld to %ld of a film of %s%ld, so the movie is short",
            request->folder, first, last, has_shots ? "at least " : "", frames);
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

bool sequence_check(FrameSequence *sequence, const SequenceRequest *request,
                    const ExecContext *exec, Error *error) {
    sequence->rate = request->rate;
    if (!frame_folder_list(request->folder, request->range, &sequence->list, exec->progress, error))
        return false;
    size_t count = sequence->list.frames.count,
           slots = exec_frame_slots(exec, count, TYPICAL_FRAME_FILE_BYTES);
    SequenceCheck check = {sequence,           request,
                           exec->progress,     memory_new(slots, sizeof(SequenceSlot)),
                           .is_one_run = true, .is_pristine = true};
    bool ok = pipeline_run(&(Pipeline){count, slots, load_frame, check_frame, &check},
                           exec->cpu.pool, error);
    for (size_t i = 0; i < slots; i++)
        frame_file_free(&check.slots[i].file);
    free(check.slots);
    if (check.is_one_run)
        sequence->fingerprint = check.first.fingerprint;
    if (check.is_pristine)
        sequence->content =
            sequence_content_hash(&check.first, check.first.frame, (long)count, check.shots);
    return ok && check_ends(&check, error);
}

void sequence_free(FrameSequence *sequence) { frame_list_free(&sequence->list); }
