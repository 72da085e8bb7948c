#include "film/encode.h"

#include "base/path.h"
#include "base/pipeline.h"
#include "film/frame_folder.h"
#include "media/png_file.h"

static const Rate USUAL_RATE = {30, 1};

typedef struct {
    Image image;
    VideoPicture picture;
} Slot;

typedef struct {
    const char *folder;
    FrameList list;
    VideoFormat format;
    const Reporter *reporter;
    Video *video;
    Slot *slots;
} Work;

static bool check_size(const Work *work, size_t item, const Image *image, Error *error) {
    return (image->width == work->format.width && image->height == work->format.height) ||
           FAIL(error, "%s: the frames differ in size: %s is %dx%d, but %s is %dx%d", work->folder,
                work->list.frames.items[item].name, image->width, image->height,
                work->list.frames.items[0].name, work->format.width, work->format.height);
}

// Looks at every frame's header, so that a stray one is found before any encoding.
static bool find_format(Work *work, Error *error) {
    const ListedFrame *frames = work->list.frames.items;
    Rate stored = {0};
    for (size_t i = 0; i < work->list.frames.count; i++) {
        char *path = path_join(work->folder, frames[i].name);
        Image image = {0};
        PngNotes notes;
        bool ok = png_file_peek(path, &image, &notes, error);
        free(path);
        if (ok && i == 0) {
            work->format.width = image.width;
            work->format.height = image.height;
        }
        if (!ok || !check_size(work, i, &image, error))
            return false;
        if (!work->format.rate.frames && stored.frames && notes.rate.frames &&
            !rate_equal(stored, notes.rate))
            return FAIL(error, "%s: %s was made for another frame rate than the frames before it",
                        work->folder, frames[i].name);
        stored = notes.rate.frames ? notes.rate : stored;
    }
    if (!work->format.rate.frames)
        work->format.rate = stored.frames ? stored : USUAL_RATE;
    return true;
}

static bool read_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const Work *work = context;
    Slot *slot = &work->slots[slot_index];
    char *path = path_join(work->folder, work->list.frames.items[item].name);
    PngNotes notes;
    bool ok = png_file_read(path, &slot->image, &notes, error);
    free(path);
    return ok && check_size(work, item, &slot->image, error) &&
           video_convert(work->video, &slot->image, &slot->picture, error);
}

static bool deliver_frame(void *context, size_t slot, size_t item, Error *error) {
    const Work *work = context;
    return video_add(work->video, &work->slots[slot].picture, error) &&
           reporter_progress(work->reporter, "encoding", (long)item + 1,
                             (long)work->list.frames.count, error);
}

static bool encode_frames(Work *work, const Studio *studio, Error *error) {
    int width = work->format.width, height = work->format.height;
    size_t slots =
        studio_slots(studio, work->list.frames.count,
                     8 * (size_t)width * (size_t)height + video_picture_bytes(width, height, true));
    work->slots = memory_new(slots, sizeof *work->slots);
    Pipeline pipeline = {work->list.frames.count, slots, read_frame, deliver_frame, work};
    bool ok = reporter_progress(work->reporter, "encoding", 0, (long)pipeline.items, error) &&
              pipeline_run(&pipeline, studio->machine.pool, error);
    for (size_t i = 0; i < slots; i++) {
        free(work->slots[i].image.pixels.items);
        video_picture_free(&work->slots[i].picture);
    }
    free(work->slots);
    return ok;
}

bool encode_folder(const char *folder, const char *path, Rate rate, VideoQuality quality,
                   const Studio *studio, Error *error) {
    Work work = {.folder = folder,
                 .format = {.rate = rate, .quality = quality},
                 .reporter = studio->reporter};
    bool ok = frame_folder_list(folder, &work.list, studio->reporter, error) &&
              find_format(&work, error) && video_open(path, work.format, &work.video, error) &&
              encode_frames(&work, studio, error) && video_finish(work.video, error);
    video_close(work.video);
    frame_list_free(&work.list);
    return ok;
}
