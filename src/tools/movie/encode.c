#include "tools/movie/encode.h"

#include "core/base/path.h"
#include "core/base/pipeline.h"
#include "run/version.h"
#include "tools/movie/frame_file.h"

static const Rate DEFAULT_RATE = {30, 1};

typedef struct {
    FrameFile file;
    Image image;
    VideoFrame picture;
} EncodeSlot;

typedef struct {
    const char *folder;
    const ListedFrame *listed; // NULL for all of one film, by topple's own names
    size_t count;
    Hash fingerprint; // that every frame must have, if it is set
    Video *video;
    const Progress *progress;
    EncodeSlot *slots;
    const FrameStore *store; // if they are not listed
} EncodeJob;

// The frames were checked before, but the folder may be shared.
static bool is_as_expected(const EncodeJob *job, size_t item, const FrameFile *file) {
    VideoFormat format = video_format(job->video);
    const PngStamp *stamp = &file->metadata.stamp;
    ShotStamp shot = job->listed ? stamp->shot : frame_store_stamp(job->store, (long)item).shot;
    return memcmp(&shot, &stamp->shot, sizeof shot) == 0 && file->width == format.width &&
           file->height == format.height &&
           (!hash_is_set(job->fingerprint) || hash_equal(stamp->fingerprint, job->fingerprint)) &&
           (job->listed || (frame_file_is_intact(file) && stamp->frame == (long)item));
}

static bool read_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const EncodeJob *job = context;
    EncodeSlot *slot = &job->slots[slot_index];
    char *path = job->listed ? path_join(job->folder, job->listed[item].name)
                             : frame_path(job->folder, (long)item);
    bool ok = frame_file_load(&slot->file, path, error) &&
              (is_as_expected(job, item, &slot->file) ||
               FAIL(error, "%s: another process replaced this frame meanwhile", path)) &&
              (png_decode(&slot->file.content, SIZE_MAX, &slot->image, error) ||
               FAIL_PREFIXED(error, "%s: ", path));
    free(path);
    return ok && video_convert(job->video, &slot->image, (RowSpan){0, slot->image.height},
                               &slot->picture, error);
}

static bool encode_frame(void *context, size_t slot, size_t item, Error *error) {
    const EncodeJob *job = context;
    return video_add(job->video, &job->slots[slot].picture, error) &&
           progress_update(job->progress, "encoding", (long)item + 1, (long)job->count, error);
}

static bool encode_frames(EncodeJob *job, const ExecContext *exec, Error *error) {
    int width = video_format(job->video).width, height = video_format(job->video).height;
    size_t slots = exec_frame_slots(exec, job->count,
                                    8 * (size_t)width * (size_t)height +
                                        video_frame_bytes(width, height, true));
    job->progress = exec->progress;
    job->slots = memory_new(slots, sizeof *job->slots);
    Pipeline pipeline = {job->count, slots, read_frame, encode_frame, job};
    bool ok = progress_update(job->progress, "encoding", 0, (long)pipeline.items, error) &&
              pipeline_run(&pipeline, exec->cpu.pool, error);
    for (size_t i = 0; i < slots; i++) {
        frame_file_free(&job->slots[i].file);
        free(job->slots[i].image.pixels.items);
        video_frame_free(&job->slots[i].picture);
    }
    free(job->slots);
    return ok;
}

bool encode_cached_frames(const FrameStore *store, Video *video, const ExecContext *exec,
                          Error *error) {
    EncodeJob job = {
        store->folder, NULL,          (size_t)store->stamp.frames, store->stamp.fingerprint,
        video,         .store = store};
    return encode_frames(&job, exec, error);
}

bool encode_is_needed(Video *video, Hash frames, const ExecContext *exec) {
    video_set_content_hash(video, hash_combine(version_hash(), frames));
    if (exec->force)
        return true;
    Error reason;
    bool is_current = video_is_current(video, &reason);
    if (*reason.message)
        progress_note(exec->progress, "%s%s", reason.message, is_current ? "" : "; encoding again");
    return !is_current;
}

bool encode_folder(const SequenceRequest *request, const char *path, VideoQuality quality,
                   const ExecContext *exec, Error *error) {
    FrameSequence sequence = {0};
    bool ok = sequence_check(&sequence, request, exec, error);
    VideoFormat format = {sequence.width, sequence.height,
                          sequence.rate.frames ? sequence.rate : DEFAULT_RATE, quality};
    EncodeJob job = {request->folder, sequence.list.frames.items, sequence.list.frames.count,
                     sequence.fingerprint};
    ok = ok && video_open(path, format, &job.video, error) &&
         (!encode_is_needed(job.video, sequence.content, exec) ||
          (encode_frames(&job, exec, error) && video_finish(job.video, error)));
    video_close(job.video);
    sequence_free(&sequence);
    return ok;
}
