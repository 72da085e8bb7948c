#include "tools/movie/render_frames.h"

#include "core/base/pipeline.h"
#include "core/base/text.h"
#include "core/base/timings.h"
#include "io/image/png_file.h"
#include "tools/movie/frame_cache.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/frame_renderer.h"
#include "tools/movie/settings.h"

// All that one frame needs on its way from keyframes to a file. The exposure and the PNG's bands
// both build on the slot's last image, so a frame goes through all three or none.
typedef struct {
    FrameRenderer exposure;
    Image image;
    PngWriter png;
    VideoPicture picture;
} Slot;

typedef struct {
    const FrameJob *reel;
    const Input *input;
    const ExecContext *exec;
    MovieContext movie_context;
    char *settings;
    Slot *slots;
} Work;

char *frame_store_path(const FrameStore *store, long frame) {
    return store->still ? text_format("%s", store->still) : frame_path(store->folder, frame);
}

// The film's settings, and first what was worked out for this picture.
static char *describe_frame(const Work *work, long frame) {
    const CameraAnimation *animation = work->reel->animation;
    Bytes text = {0};
    text_append(&text, "{\"shown\": ");
    settings_describe_frame(animation, (double)frame, &text);
    text_append(&text, ", %s", work->settings + 1);
    return (char *)text.items;
}

static bool write_frame(const Work *work, Slot *slot, long frame, Error *error) {
    timings_enter(PHASE_PNG);
    char *path = frame_store_path(work->reel->store, frame);
    char *settings = describe_frame(work, frame);
    PngNotes notes = {scene_film_rate(&work->input->scene), work->reel->store->stamp, settings};
    notes.stamp.frame = frame;
    slot->png.pool = work->exec->cpu.pool;
    bool ok =
        png_file_rewrite(&slot->png, path, &slot->image, slot->exposure.changed, notes, error);
    free(settings);
    free(path);
    return ok;
}

static bool make_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const Work *work = context;
    const FrameJob *reel = work->reel;
    Slot *slot = &work->slots[slot_index];
    long frame = reel->frames.items[item];
    if (reel->may_skip && stocktake_has(reel->store, frame))
        return true;
    if (!exposure_make(&slot->exposure, &work->movie_context, (double)frame, &slot->image, error) ||
        !write_frame(work, slot, frame, error))
        return false;
    if (!reel->video)
        return true;
    timings_enter(PHASE_ENCODING);
    return video_convert(reel->video, &slot->image, &slot->picture, error);
}

static bool deliver_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const Work *work = context;
    const FrameJob *reel = work->reel;
    const Slot *slot = &work->slots[slot_index];
    for (size_t i = 0; reel->tally && i < slot->png.bands.count; i++)
        reel->tally->png_bytes += slot->png.bands.items[i].chunk.count;
    timings_enter(reel->video ? PHASE_ENCODING : PHASE_OTHER);
    return (!reel->video || video_add(reel->video, &slot->picture, error)) &&
           progress_update(work->exec->progress, "rendering", (long)item + 1,
                           (long)reel->frames.count, error);
}

static size_t bytes_a_slot(const Work *work) {
    const ResolvedSettings *plan = &work->movie_context.render_scene.plan;
    size_t picture =
        video_picture_bytes(plan->width, plan->height, plan->deep || plan->transparent);
    return movie_context_bytes_a_frame(&work->movie_context) + (work->reel->video ? picture : 0);
}

bool reel_render(const FrameJob *reel, const ExecContext *exec, Error *error) {
    size_t count = reel->frames.count;
    if (!progress_update(exec->progress, "rendering", 0, (long)count, error))
        return false;
    Work work = {.reel = reel, .input = reel->animation->input, .exec = exec};
    work.settings = settings_describe(work.input);
    movie_context_begin(&work.movie_context, work.input, reel->animation, exec->cpu);
    size_t slots = exec_frame_slots(exec, count, bytes_a_slot(&work));
    work.slots = memory_new(slots, sizeof *work.slots);
    if (reel->tally)
        reel->tally->slots = slots;
    Pipeline pipeline = {count, slots, make_frame, deliver_frame, &work};
    timings_enter(PHASE_OTHER);
    bool ok = pipeline_run(&pipeline, exec->cpu.pool, error);
    timings_enter(PHASE_OTHER);
    for (Slot *slot = work.slots; slot < work.slots + slots; slot++) {
        exposure_free(&slot->exposure);
        free(slot->image.pixels.items);
        png_writer_free(&slot->png);
        video_picture_free(&slot->picture);
    }
    free(work.slots);
    free(work.settings);
    movie_context_free(&work.movie_context);
    return ok;
}
