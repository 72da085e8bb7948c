#include "tools/movie/encode.h"

#include "core/base/path.h"
#include "core/base/pipeline.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_file.h"

static const Rate USUAL_RATE = {30, 1};

typedef struct {
    FrameFile file;
    Image image;
    VideoPicture picture;
} Slot;

typedef struct {
    const char *folder;
    const ListedFrame *listed; // NULL for all of one film, by topple's own names
    size_t count;
    Hash fingerprint; // that every frame must have, if it is set
    Video *video;
    const Progress *progress;
    Slot *slots;
} Work;

// The frames were checked before, but the folder may be shared.
static bool is_as_expected(const Work *work, size_t item, const FrameFile *file) {
    VideoFormat format = video_format(work->video);
    const PngStamp *stamp = &file->notes.stamp;
    return file->width == format.width && file->height == format.height &&
           (!hash_is_set(work->fingerprint) || hash_equal(stamp->fingerprint, work->fingerprint)) &&
           (work->listed || (frame_file_is_intact(file) && stamp->frame == (long)item));
}

static bool read_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const Work *work = context;
    Slot *slot = &work->slots[slot_index];
    char *path = work->listed ? path_join(work->folder, work->listed[item].name)
                              : frame_path(work->folder, (long)item);
    bool ok = frame_file_load(&slot->file, path, error) &&
              (is_as_expected(work, item, &slot->file) ||
               FAIL(error, "%s: another process replaced this frame meanwhile", path)) &&
              (png_decode(&slot->file.content, SIZE_MAX, &slot->image, error) ||
               FAIL_WITHIN(error, "%s: ", path));
    free(path);
    return ok && video_convert(work->video, &slot->image, &slot->picture, error);
}

static bool deliver_frame(void *context, size_t slot, size_t item, Error *error) {
    const Work *work = context;
    return video_add(work->video, &work->slots[slot].picture, error) &&
           progress_update(work->progress, "encoding", (long)item + 1, (long)work->count, error);
}

static bool encode_frames(Work *work, const ExecContext *exec, Error *error) {
    int width = video_format(work->video).width, height = video_format(work->video).height;
    size_t slots = exec_frame_slots(exec, work->count,
                                    8 * (size_t)width * (size_t)height +
                                        video_picture_bytes(width, height, true));
    work->progress = exec->progress;
    work->slots = memory_new(slots, sizeof *work->slots);
    Pipeline pipeline = {work->count, slots, read_frame, deliver_frame, work};
    bool ok = progress_update(work->progress, "encoding", 0, (long)pipeline.items, error) &&
              pipeline_run(&pipeline, exec->cpu.pool, error);
    for (size_t i = 0; i < slots; i++) {
        frame_file_free(&work->slots[i].file);
        free(work->slots[i].image.pixels.items);
        video_picture_free(&work->slots[i].picture);
    }
    free(work->slots);
    return ok;
}

bool encode_film(const char *folder, const PngStamp *stamp, Video *video, const ExecContext *exec,
                 Error *error) {
    Work work = {folder, NULL, (size_t)stamp->frames, stamp->fingerprint, video};
    return encode_frames(&work, exec, error);
}

bool encode_is_due(Video *video, Hash frames, const ExecContext *exec) {
    video_name_content(video, hash_join(fingerprint_program(), frames));
    if (exec->forces)
        return true;
    Error verdict;
    bool is_current = video_is_current(video, &verdict);
    if (*verdict.message)
        progress_note(exec->progress, "%s%s", verdict.message,
                      is_current ? "" : "; encoding again");
    return !is_current;
}

bool encode_folder(const SeriesRequest *request, const char *path, VideoQuality quality,
                   const ExecContext *exec, Error *error) {
    Series series = {0};
    bool ok = series_examine(&series, request, exec, error);
    VideoFormat format = {series.width, series.height,
                          series.rate.frames ? series.rate : USUAL_RATE, quality};
    Work work = {request->folder, series.list.frames.items, series.list.frames.count,
                 series.fingerprint};
    ok = ok && video_open(path, format, &work.video, error) &&
         (!encode_is_due(work.video, series.content, exec) ||
          (encode_frames(&work, exec, error) && video_finish(work.video, error)));
    video_close(work.video);
    series_free(&series);
    return ok;
}
