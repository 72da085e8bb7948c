#include "film/shoot.h"

#include "base/output_file.h"
#include "base/path.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "film/exposure.h"
#include "film/frame_folder.h"
#include "media/png_file.h"

// All that one frame needs on its way from keyframes to a file.
typedef struct {
    Exposure exposure;
    Image image;
    PngWriter png;
} Slot;

typedef struct {
    const Input *input;
    const Shoot *shoot;
    const Studio *studio;
    Director director;
    Production production;
    Slot *slots;
} Work;

bool shoot_check(const Input *input, FrameRange *film, Error *error) {
    return timeline_whole_film(input, film, error);
}

static char *picture_path(const Shoot *shoot, long frame) {
    return shoot->still ? text_format("%s", shoot->still) : frame_path(shoot->folder, frame);
}

static bool make_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const Work *work = context;
    const Input *input = work->input;
    Slot *slot = &work->slots[slot_index];
    long frame = range_frame(work->shoot->range, (long)item);
    if (!exposure_make(&slot->exposure, &work->production, frame, &slot->image, error))
        return false;
    char *path = picture_path(work->shoot, frame);
    PngNotes notes = {scene_film_rate(&input->scene)};
    bool ok = png_file_write(&slot->png, path, &slot->image, notes, error);
    free(path);
    return ok;
}

static bool deliver_frame(void *context, size_t slot, size_t item, Error *error) {
    const Work *work = context;
    const Shoot *shoot = work->shoot;
    return (!shoot->video || video_add(shoot->video, &work->slots[slot].image, error)) &&
           reporter_progress(work->studio->reporter, "rendering", (long)item + 1,
                             shoot->range.count, error);
}

static bool render_range(const Input *input, const Shoot *shoot, const Studio *studio,
                         Error *error) {
    Work work = {.input = input, .shoot = shoot, .studio = studio};
    if (!director_plan(&work.director, input, error) ||
        !reporter_progress(studio->reporter, "rendering", 0, shoot->range.count, error)) {
        director_free(&work.director);
        return false;
    }
    production_begin(&work.production, input, &work.director, studio->machine);
    size_t slots = studio_slots(studio, production_bytes_a_frame(&work.production));
    work.slots = memory_new(slots, sizeof *work.slots);
    Pipeline pipeline = {(size_t)shoot->range.count, slots, make_frame, deliver_frame, &work};
    bool ok = pipeline_run(&pipeline, studio->machine.pool, error);
    for (Slot *slot = work.slots; slot < work.slots + slots; slot++) {
        exposure_free(&slot->exposure);
        free(slot->image.pixels.items);
        png_writer_free(&slot->png);
    }
    free(work.slots);
    production_free(&work.production);
    director_free(&work.director);
    return ok;
}

bool shoot_frames(Input *input, const Shoot *shoot, const Studio *studio, Error *error) {
    FrameRange range = shoot->range;
    char *first = picture_path(shoot, range.first);
    bool ok = output_file_probe(first, error);
    free(first);
    if (!ok || range.count == 0)
        return ok;
    bool needs_whole_run = shoot->keyframes_path || view_needs_run(&input->scene);
    double until =
        needs_whole_run ? INFINITY : timeline_time(input, range_frame(range, range.count - 1));
    if (!input_simulate(input, shoot->keyframes_path, until, studio, error) ||
        !render_range(input, shoot, studio, error))
        return false;
    // The frames after a cut-short run's end may be all that is left of the rest.
    return !shoot->trim_from || !input_is_whole(input) ||
           frame_folder_trim(shoot->folder, shoot->trim_from, error);
}

bool shoot_movie(Input *input, const char *path, VideoQuality quality, const Studio *studio,
                 Error *error) {
    const RenderSettings *render = &input->scene.render;
    VideoFormat format = {render->width, render->height, scene_film_rate(&input->scene), quality};
    char *folder = path_with_extension(path, ""), *keyframes = path_with_extension(path, ".tpk");
    Shoot shoot = {.folder = folder, .keyframes_path = input->is_scene ? keyframes : NULL};
    bool ok = shoot_check(input, &shoot.range, error);
    shoot.trim_from = shoot.range.count;
    ok = ok &&
         (!input->is_scene || !path_is_stream(keyframes) ||
          FAIL(error, "%s: cannot keep keyframes in a device or a pipe", keyframes)) &&
         video_open(path, format, &shoot.video, error) &&
         shoot_frames(input, &shoot, studio, error) && video_finish(shoot.video, error);
    video_close(shoot.video);
    free(folder);
    free(keyframes);
    return ok;
}
