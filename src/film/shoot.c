#include "film/shoot.h"

#include "base/output_file.h"
#include "base/path.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "base/timings.h"
#include "film/exposure.h"
#include "film/frame_folder.h"
#include "film/pictures.h"
#include "media/png_file.h"

// All that one frame needs on its way from keyframes to a file.
typedef struct {
    Exposure exposure;
    Image image;
    PngWriter png;
    VideoPicture picture;
} Slot;

typedef struct {
    const Input *input;
    const Shoot *shoot;
    const Studio *studio;
    FrameRange range;
    Director director;
    Production production;
    Slot *slots;
} Work;

bool shoot_check(const Input *input, long *frames, Error *error) {
    Timeline timeline = {0};
    bool ok = director_check(input, error) && timeline_plan(&timeline, input, error);
    *frames = timeline.frames;
    timeline_free(&timeline);
    return ok;
}

static char *picture_path(const Shoot *shoot, long frame) {
    return shoot->still ? text_format("%s", shoot->still) : frame_path(shoot->folder, frame);
}

static bool make_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const Work *work = context;
    const Input *input = work->input;
    Slot *slot = &work->slots[slot_index];
    long frame = range_frame(work->range, (long)item);
    if (!exposure_make(&slot->exposure, &work->production, frame, &slot->image, error))
        return false;
    timings_enter(PHASE_PNG);
    char *path = picture_path(work->shoot, frame);
    PngNotes notes = {scene_film_rate(&input->scene)};
    slot->png.pool = work->studio->machine.pool;
    bool ok =
        png_file_rewrite(&slot->png, path, &slot->image, slot->exposure.changed, notes, error);
    free(path);
    if (!ok || !work->shoot->video)
        return ok;
    timings_enter(PHASE_ENCODING);
    return video_convert(work->shoot->video, &slot->image, &slot->picture, error);
}

static bool deliver_frame(void *context, size_t slot, size_t item, Error *error) {
    const Work *work = context;
    const Shoot *shoot = work->shoot;
    timings_enter(shoot->video ? PHASE_ENCODING : PHASE_OTHER);
    return (!shoot->video || video_add(shoot->video, &work->slots[slot].picture, error)) &&
           reporter_progress(work->studio->reporter, "rendering", (long)item + 1, work->range.count,
                             error);
}

static size_t bytes_a_slot(const Work *work) {
    const Plan *plan = &work->production.scenery.plan;
    size_t picture =
        video_picture_bytes(plan->width, plan->height, plan->deep || plan->transparent);
    return production_bytes_a_frame(&work->production) + (work->shoot->video ? picture : 0);
}

static bool render_range(Work *work, Error *error) {
    const Studio *studio = work->studio;
    if (!reporter_progress(studio->reporter, "rendering", 0, work->range.count, error))
        return false;
    production_begin(&work->production, work->input, &work->director, studio->machine);
    size_t slots = studio_slots(studio, (size_t)work->range.count, bytes_a_slot(work));
    work->slots = memory_new(slots, sizeof *work->slots);
    Pipeline pipeline = {(size_t)work->range.count, slots, make_frame, deliver_frame, work};
    timings_enter(PHASE_OTHER);
    bool ok = pipeline_run(&pipeline, studio->machine.pool, error);
    timings_enter(PHASE_OTHER);
    for (Slot *slot = work->slots; slot < work->slots + slots; slot++) {
        exposure_free(&slot->exposure);
        free(slot->image.pixels.items);
        png_writer_free(&slot->png);
        video_picture_free(&slot->picture);
    }
    free(work->slots);
    production_free(&work->production);
    return ok;
}

static bool choose_range(const Input *input, const Shoot *shoot, long frames, FrameRange *range,
                         Error *error) {
    *range = shoot->range.count ? shoot->range : (FrameRange){0, frames, 1};
    long last = shoot->last_asked;
    if (last >= frames)
        return FAIL(error, "%s: there is no frame %ld: the film's frames are 0 to %ld", input->name,
                    last, frames - 1);
    if (shoot->shards)
        *range = range_shard(*range, shoot->shard, shoot->shards);
    return true;
}

// Gives the time up to which the run is needed, or NaN if there are no frames to render.
static bool prepare(const Input *input, const Shoot *shoot, double *until, Error *error) {
    Timeline timeline = {0};
    FrameRange range = {shoot->range.first, 1, 1};
    bool ok = director_check(input, error) && timeline_plan(&timeline, input, error) &&
              (!timeline.frames || choose_range(input, shoot, timeline.frames, &range, error));
    *until = range.count ? INFINITY : NAN;
    if (ok && range.count && timeline.frames && !shoot->keyframes_path &&
        !director_needs_whole_run(&input->scene))
        *until = timeline_time(&timeline, (double)range_frame(range, range.count - 1) +
                                              input->scene.render.shutter / 2);
    timeline_free(&timeline);
    char *first = picture_path(shoot, range.first);
    ok = ok && pictures_spare(&input->assets, first, error) && output_file_probe(first, error);
    free(first);
    return ok;
}

bool shoot_frames(Input *input, const Shoot *shoot, const Studio *studio, Error *error) {
    double until;
    if (!prepare(input, shoot, &until, error))
        return false;
    if (isnan(until))
        return true;
    Work work = {.input = input, .shoot = shoot, .studio = studio};
    timings_enter(PHASE_SIMULATING);
    bool ok = input_simulate(input, shoot->keyframes_path, until, studio, error);
    timings_enter(PHASE_BUILDING);
    ok = ok && director_plan(&work.director, input, error) &&
         choose_range(input, shoot, work.director.timeline.frames, &work.range, error);
    // The frames after a cut-short run's end may be all that is left of the rest.
    bool trims = !shoot->range.count && input_is_whole(input);
    if (ok && work.range.count)
        ok = render_range(&work, error) &&
             (!trims || frame_folder_trim(shoot->folder, work.director.timeline.frames, error));
    director_free(&work.director);
    return ok;
}

bool shoot_movie(Input *input, const char *path, VideoQuality quality, const Studio *studio,
                 Error *error) {
    const RenderSettings *render = &input->scene.render;
    VideoFormat format = {render->width, render->height, scene_film_rate(&input->scene), quality};
    char *folder = path_with_extension(path, ""), *keyframes = path_with_extension(path, ".tpk");
    Shoot shoot = {.folder = folder, .keyframes_path = input->is_scene ? keyframes : NULL};
    long frames;
    bool ok = shoot_check(input, &frames, error);
    timings_enter(PHASE_ENCODING);
    ok = ok &&
         (!input->is_scene || !path_is_stream(keyframes) ||
          FAIL(error, "%s: cannot keep keyframes in a device or a pipe", keyframes)) &&
         video_open(path, format, &shoot.video, error);
    timings_enter(PHASE_OTHER);
    ok = ok && shoot_frames(input, &shoot, studio, error);
    timings_enter(PHASE_ENCODING);
    ok = ok && video_finish(shoot.video, error);
    video_close(shoot.video);
    timings_enter(PHASE_OTHER);
    free(folder);
    free(keyframes);
    return ok;
}
