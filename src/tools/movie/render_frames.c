#include "tools/movie/render_frames.h"

#include "core/base/clock.h"
#include "core/base/pipeline.h"
#include "core/base/timings.h"
#include "io/image/png_file.h"
#include "tools/movie/frame_renderer.h"
#include "tools/movie/settings.h"

// All that one frame needs on its way from keyframes to a file. The renderer and the PNG writer
// both reuse parts of the slot's last image, so a frame goes through all three or none.
typedef struct {
    FrameRenderer renderer;
    Image image;
    PngWriter png;
    VideoFrame picture;
} RenderSlot;

typedef struct {
    const FrameJob *job;
    const Run *run;
    const ExecContext *exec;
    MovieContext movie_context;
    cJSON *settings;
    RenderSlot *slots; // the first one's renderer keeps the anchors for all
    size_t slot_count;
    size_t first_item; // of the frames that are in the pipeline
} FramePipeline;

static bool write_frame(const FramePipeline *state, RenderSlot *slot, long frame, Error *error) {
    timings_enter(PHASE_PNG);
    char *path = frame_store_path(state->job->store, frame);
    char *settings = settings_describe_frame(state->settings, state->job->animation, (double)frame);
    PngMetadata metadata = {scene_movie_rate(&state->run->desc.scene), state->job->store->stamp,
                            settings};
    metadata.stamp.frame = frame;
    slot->png.pool = state->exec->cpu.pool;
    bool ok =
        png_file_rewrite(&slot->png, path, &slot->image, slot->renderer.changed, metadata, error);
    free(settings);
    free(path);
    return ok;
}

static bool render_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const FramePipeline *state = context;
    const FrameJob *job = state->job;
    RenderSlot *slot = &state->slots[slot_index];
    long frame = job->frames.items[state->first_item + item];
    if (job->may_skip && frame_cache_has(job->store, frame))
        return true;
    if (!frame_renderer_render(&slot->renderer, &state->movie_context, (double)frame, &slot->image,
                               error) ||
        !write_frame(state, slot, frame, error))
        return false;
    if (!job->video)
        return true;
    timings_enter(PHASE_ENCODING);
    return video_convert(job->video, &slot->image, slot->renderer.changed, &slot->picture, error);
}

static bool deliver_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const FramePipeline *state = context;
    const FrameJob *job = state->job;
    const RenderSlot *slot = &state->slots[slot_index];
    for (size_t i = 0; job->stats && i < slot->png.bands.count; i++)
        job->stats->png_bytes += slot->png.bands.items[i].chunk.count;
    timings_enter(job->video ? PHASE_ENCODING : PHASE_OTHER);
    return (!job->video || video_add(job->video, &slot->picture, error)) &&
           progress_update(state->exec->progress, "rendering", (long)(state->first_item + item) + 1,
                           (long)job->frames.count, error);
}

static size_t bytes_per_slot(const FramePipeline *state) {
    const ResolvedSettings *settings = &state->movie_context.render_scene.settings;
    size_t picture = video_frame_bytes(settings->width, settings->height,
                                       settings->is_16bit || settings->transparent);
    return movie_context_bytes_per_frame(&state->movie_context) + (state->job->video ? picture : 0);
}

// For `count` of the span's frames. With statistics, its two anchors are timed apart.
static bool load_anchors(FramePipeline *state, AnchorSpan span, size_t count, Error *error) {
    FrameRenderer *renderer = &state->slots->renderer;
    const MovieContext *context = &state->movie_context;
    if (!state->job->stats)
        return frame_renderer_load_anchors(renderer, context, span, error);
    double start = clock_seconds();
    bool ok =
        frame_renderer_load_anchors(renderer, context, (AnchorSpan){span.first, span.first}, error);
    double middle = clock_seconds();
    ok = ok && frame_renderer_load_anchors(renderer, context, span, error);
    double end = clock_seconds();
    AnchorTimes *times = &state->job->stats->anchors;
    times->opening = times->spent > 0 ? times->opening : middle - start;
    times->spent += end - start;
    times->shares += (end - middle) * (double)count / (double)(span.last - span.first);
    return ok;
}

// Takes the frames of one span, and loads its anchors; or else all the next frames that need none.
static bool begin_group(FramePipeline *state, size_t *count, Error *error) {
    const FrameJob *job = state->job;
    const uint32_t *frames = job->frames.items + state->first_item;
    size_t remaining = job->frames.count - state->first_item;
    FrameRenderer *renderer = &state->slots->renderer;
    for (*count = 0; *count < remaining;) {
        size_t first = *count, end = first + 1;
        // The run may end at an anchor that is the last frame wanted.
        if (end == remaining && frame_renderer_is_anchor(&state->movie_context, frames[first])) {
            *count = end;
            break;
        }
        AnchorSpan span;
        if (!frame_renderer_find_span(renderer, &state->movie_context, frames[first], &span, error))
            return false;
        while (end < remaining && frames[end] < span.last)
            end++;
        bool needs_anchors = false;
        for (size_t i = first; i < end && !needs_anchors; i++)
            needs_anchors = frames[i] != span.first &&
                            !(job->may_skip && frame_cache_has(job->store, frames[i]));
        if (needs_anchors && first)
            break;
        *count = end;
        if (needs_anchors)
            return load_anchors(state, span, end, error);
    }
    return true;
}

static bool render_groups(FramePipeline *state, Error *error) {
    for (size_t count; state->first_item < state->job->frames.count; state->first_item += count) {
        timings_enter(PHASE_BUILDING);
        if (!begin_group(state, &count, error))
            return false;
        Pipeline pipeline = {count, count < state->slot_count ? count : state->slot_count,
                             render_frame, deliver_frame, state};
        timings_enter(PHASE_OTHER);
        if (!pipeline_run(&pipeline, state->exec->cpu.pool, error))
            return false;
    }
    return true;
}

bool render_frames(const FrameJob *job, const ExecContext *exec, Error *error) {
    size_t count = job->frames.count;
    if (!progress_update(exec->progress, "rendering", 0, (long)count, error))
        return false;
    FramePipeline state = {.job = job, .run = job->animation->run, .exec = exec};
    state.settings = settings_to_json(&state.run->desc);
    movie_context_init(&state.movie_context, state.run, job->animation, exec->cpu);
    size_t slots = state.slot_count = exec_frame_slots(exec, count, bytes_per_slot(&state));
    state.slots = memory_new(slots, sizeof *state.slots);
    if (job->stats)
        job->stats->slots = slots;
    for (size_t i = 0; i < slots; i++)
        state.slots[i].renderer.shared_anchors = &state.slots->renderer.anchors;
    bool ok = render_groups(&state, error);
    timings_enter(PHASE_OTHER);
    for (RenderSlot *slot = state.slots; slot < state.slots + slots; slot++) {
        frame_renderer_free(&slot->renderer);
        free(slot->image.pixels.items);
        png_writer_free(&slot->png);
        video_frame_free(&slot->picture);
    }
    free(state.slots);
    cJSON_Delete(state.settings);
    movie_context_free(&state.movie_context);
    return ok;
}
