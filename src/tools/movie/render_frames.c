#include "tools/movie/render_frames.h"

#include "core/base/clock.h"
#include "core/base/pipeline.h"
#include "core/base/timings.h"
#include "io/image/png_file.h"
#include "tools/movie/frame_renderer.h"
#include "tools/movie/panel_film.h"
#include "tools/movie/settings.h"

// All that one frame needs on its way from keyframes to a file. The renderer and the PNG writer
// both reuse parts of the slot's last image, so a frame goes through all three or none.
typedef struct {
    FrameRenderer *renderers; // by panel; a plain film has one
    Image *panel_images;      // likewise, but unused in a plain film
    Layer layer;
    Image image;
    RowSpan changed;
    PngWriter png;
    VideoFrame picture;
} RenderSlot;

typedef struct {
    const FrameJob *job;
    const Run *run;
    const ExecContext *exec;
    MovieContext *contexts; // by panel
    size_t panel_count;
    cJSON *settings;
    RenderSlot *slots; // the first one's renderers keep the anchors for all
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
    bool ok = png_file_rewrite(&slot->png, path, &slot->image, slot->changed, metadata, error);
    free(settings);
    free(path);
    return ok;
}

static bool draw_frame(const FramePipeline *state, RenderSlot *slot, double frame, Error *error) {
    const PanelFilm *film = state->job->panels;
    PanelImage panels[MAX_FILM_PANELS];
    for (size_t i = 0; i < state->panel_count; i++) {
        Image *image = film ? &slot->panel_images[i] : &slot->image;
        if (!frame_renderer_render(&slot->renderers[i], &state->contexts[i], frame, image, error))
            return false;
        slot->changed = slot->renderers[i].changed;
        panels[i] = (PanelImage){image, slot->changed};
    }
    return !film || panel_film_compose(film, panels, frame, &slot->layer, &slot->image,
                                       &slot->changed, error);
}

static bool render_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const FramePipeline *state = context;
    const FrameJob *job = state->job;
    RenderSlot *slot = &state->slots[slot_index];
    long frame = job->frames.items[state->first_item + item];
    if (job->may_skip && frame_cache_has(job->store, frame))
        return true;
    if (!draw_frame(state, slot, (double)frame, error) || !write_frame(state, slot, frame, error))
        return false;
    if (!job->video)
        return true;
    timings_enter(PHASE_ENCODING);
    return video_convert(job->video, &slot->image, slot->changed, &slot->picture, error);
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
    size_t bytes = sizeof(RenderSlot);
    for (size_t i = 0; i < state->panel_count; i++) {
        const ResolvedSettings *settings = &state->contexts[i].render_scene.settings;
        size_t picture = video_frame_bytes(settings->width, settings->height,
                                           settings->is_16bit || settings->transparent);
        bytes +=
            movie_context_bytes_per_frame(&state->contexts[i]) + (state->job->video ? picture : 0);
    }
    return bytes;
}

// For `count` of the span's frames. With statistics, its two anchors are timed apart.
static bool load_anchors(FramePipeline *state, size_t panel, AnchorSpan span, size_t count,
                         Error *error) {
    FrameRenderer *renderer = &state->slots->renderers[panel];
    const MovieContext *context = &state->contexts[panel];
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
static bool begin_group(FramePipeline *state, size_t panel, size_t *count, Error *error) {
    const FrameJob *job = state->job;
    const uint32_t *frames = job->frames.items + state->first_item;
    size_t remaining = job->frames.count - state->first_item;
    FrameRenderer *renderer = &state->slots->renderers[panel];
    const MovieContext *context = &state->contexts[panel];
    for (*count = 0; *count < remaining;) {
        size_t first = *count, end = first + 1;
        // The run may end at an anchor that is the last frame wanted.
        if (end == remaining && frame_renderer_is_anchor(context, frames[first])) {
            *count = end;
            break;
        }
        AnchorSpan span;
        if (!frame_renderer_find_span(renderer, context, frames[first], &span, error))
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
            return load_anchors(state, panel, span, end, error);
    }
    return true;
}

// Each panel has its own spans, so a group ends where the first of them does.
static bool render_groups(FramePipeline *state, Error *error) {
    size_t ready[MAX_FILM_PANELS] = {0}; // the item at which each panel needs other anchors
    for (size_t count; state->first_item < state->job->frames.count; state->first_item += count) {
        timings_enter(PHASE_BUILDING);
        count = SIZE_MAX;
        for (size_t panel = 0; panel < state->panel_count; panel++) {
            size_t own = ready[panel] - state->first_item;
            if (!own && !begin_group(state, panel, &own, error))
                return false;
            ready[panel] = state->first_item + own;
            count = own < count ? own : count;
        }
        Pipeline pipeline = {count, count < state->slot_count ? count : state->slot_count,
                             render_frame, deliver_frame, state};
        timings_enter(PHASE_OTHER);
        if (!pipeline_run(&pipeline, state->exec->cpu.pool, error))
            return false;
    }
    return true;
}

static void slot_init(RenderSlot *slot, const FramePipeline *state) {
    slot->renderers = memory_new(state->panel_count, sizeof *slot->renderers);
    slot->panel_images = memory_new(state->panel_count, sizeof *slot->panel_images);
    for (size_t i = 0; i < state->panel_count; i++)
        slot->renderers[i].shared_anchors = &state->slots->renderers[i].anchors;
}

static void slot_free(RenderSlot *slot, size_t panel_count) {
    for (size_t i = 0; i < panel_count; i++) {
        frame_renderer_free(&slot->renderers[i]);
        free(slot->panel_images[i].pixels.items);
    }
    free(slot->renderers);
    free(slot->panel_images);
    free(slot->layer.pixels.items);
    free(slot->image.pixels.items);
    png_writer_free(&slot->png);
    video_frame_free(&slot->picture);
}

static cJSON *describe_film(const FrameJob *job) {
    if (!job->panels)
        return settings_to_json(&job->animation->run->desc);
    const FilmSources *sources = job->panels->plan.sources;
    cJSON *settings = settings_to_json(&sources->items->desc),
          *labels = cJSON_AddArrayToObject(settings, "panels");
    for (size_t i = 0; i < sources->count; i++)
        cJSON_AddItemToArray(labels, cJSON_CreateString(sources->cases.items[i].label));
    return settings;
}

bool render_frames(const FrameJob *job, const ExecContext *exec, Error *error) {
    size_t count = job->frames.count, panels = job->panels ? job->panels->plan.layout.count : 1;
    if (!progress_update(exec->progress, "rendering", 0, (long)count, error))
        return false;
    FramePipeline state = {job,    job->animation->run,
                           exec,   memory_new(panels, sizeof(MovieContext)),
                           panels, describe_film(job)};
    for (size_t i = 0; i < panels; i++)
        movie_context_init(&state.contexts[i], job->animation[i].run, &job->animation[i],
                           exec->cpu);
    size_t slots = state.slot_count = exec_frame_slots(exec, count, bytes_per_slot(&state));
    state.slots = memory_new(slots, sizeof *state.slots);
    if (job->stats)
        job->stats->slots = slots;
    for (size_t i = 0; i < slots; i++)
        slot_init(&state.slots[i], &state);
    bool ok = render_groups(&state, error);
    timings_enter(PHASE_OTHER);
    for (size_t i = 0; i < slots; i++)
        slot_free(&state.slots[i], panels);
    free(state.slots);
    cJSON_Delete(state.settings);
    for (size_t i = 0; i < panels; i++)
        movie_context_free(&state.contexts[i]);
    free(state.contexts);
    return ok;
}
