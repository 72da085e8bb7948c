// The frames go through in segments, within which each is made from the same shots in the same way.
#include "tools/movie/render_frames.h"

#include "core/base/pipeline.h"
#include "core/base/timings.h"
#include "io/image/png_file.h"
#include "tools/movie/settings.h"
#include "tools/movie/shot_effects.h"
#include "tools/movie/take_renderer.h"

enum { INCOMING, OUTGOING, LAYERS };

// A shot that a segment shows.
typedef struct {
    const EditShot *shot; // NULL if there is none
    TakeRenderer renderer;
    cJSON *settings;
    bool is_frozen; // all the segment's frames are its first, which the first slot holds
} ShotLayer;

// A frame on its way from the shots' images to a file. The renderers, the PNG writer and the
// video's converter all reuse parts of the slot's last image, so a frame goes through all or none.
typedef struct {
    ShotCompositor compositor;
    const Image *image;
    RowSpan changed;
    Hash origin; // equal for consecutive images between which `changed` holds; or zero
    PngWriter png;
    VideoFrame picture;
} RenderSlot;

typedef struct {
    const FrameJob *job;
    const ExecContext *exec;
    ShotLayer layers[LAYERS];
    RenderSlot *slots;
    size_t slot_count;
    size_t first_item; // of the frames that are in the pipeline
} FramePipeline;

static bool write_frame(const FramePipeline *state, RenderSlot *slot, long frame, Error *error) {
    timings_enter(PHASE_PNG);
    const ShotLayer *layer = &state->layers[INCOMING];
    char *path = frame_store_path(state->job->store, frame);
    char *settings = settings_describe_frame(layer->settings, take_animations(layer->renderer.take),
                                             (double)(frame - layer->shot->first));
    PngMetadata metadata = {layer->shot->timeline.fps, frame_store_stamp(state->job->store, frame),
                            settings};
    slot->png.pool = state->exec->cpu.pool;
    bool ok = png_file_rewrite(&slot->png, path, slot->image, slot->changed, metadata, error);
    free(settings);
    free(path);
    return ok;
}

static bool draw_layer(const ShotLayer *layer, size_t slot_index, long frame,
                       const TakeSlot **drawn, Error *error) {
    TakeSlot *slot = &layer->renderer.slots[layer->is_frozen ? 0 : slot_index];
    *drawn = slot;
    return layer->is_frozen ||
           take_renderer_draw(&layer->renderer, slot, frame - layer->shot->first, error);
}

static bool draw_frame(const FramePipeline *state, size_t slot_index, long frame, Error *error) {
    const ShotLayer *layers = state->layers;
    const TakeSlot *drawn[LAYERS] = {0};
    for (int i = 0; i < LAYERS; i++)
        if ((i == INCOMING || layers[i].shot) &&
            !draw_layer(&layers[i], slot_index, frame, &drawn[i], error))
            return false;
    const Scene *page = film_page(state->job->film);
    ShotFrame at = {layers->shot, frame - layers->shot->first};
    Hash effects = shot_effects_state(page, at);
    bool is_bare = !drawn[OUTGOING] && !hash_is_set(effects);
    Hash origin = drawn[OUTGOING] || !(is_bare || layers->is_frozen)
                      ? (Hash){0}
                      : hash_combine(effects, (Hash){(uintptr_t)at.shot, layers->is_frozen});
    RenderSlot *slot = &state->slots[slot_index];
    bool continues = hash_is_set(origin) && hash_equal(origin, slot->origin);
    slot->origin = origin;
    slot->image = is_bare ? &drawn[INCOMING]->image : &slot->compositor.image;
    slot->changed = !continues          ? (RowSpan){0, drawn[INCOMING]->image.height}
                    : layers->is_frozen ? (RowSpan){0}
                                        : drawn[INCOMING]->changed;
    return is_bare || continues ||
           shot_effects_compose(&slot->compositor, film_title_page(state->job->film), at,
                                &drawn[INCOMING]->image,
                                drawn[OUTGOING] ? &drawn[OUTGOING]->image : NULL, error);
}

static bool render_frame(void *context, size_t slot_index, size_t item, Error *error) {
    const FramePipeline *state = context;
    const FrameJob *job = state->job;
    RenderSlot *slot = &state->slots[slot_index];
    long frame = job->frames.items[state->first_item + item];
    if (job->may_skip && frame_cache_has(job->store, frame))
        return true;
    if (!draw_frame(state, slot_index, frame, error) || !write_frame(state, slot, frame, error))
        return false;
    if (!job->video)
        return true;
    timings_enter(PHASE_ENCODING);
    return video_convert(job->video, slot->image, slot->changed, &slot->picture, error);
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

// Each panel has its own spans, so a group ends where the first of them does. `ready` is the item
// at which each needs other anchors.
static bool begin_group(FramePipeline *state, ShotLayer *layer, size_t end, size_t *ready,
                        size_t *count, Error *error) {
    const FrameJob *job = state->job;
    size_t first = state->first_item;
    for (size_t panel = 0; panel < layer->renderer.panel_count && !layer->is_frozen; panel++) {
        FrameQueue queue = {job->frames.items + first, end - first, layer->shot->first,
                            job->may_skip ? job->store : NULL,
                            job->stats ? &job->stats->anchors : NULL};
        size_t own = ready[panel] > first ? ready[panel] - first : 0;
        if (!own && !take_renderer_begin_group(&layer->renderer, panel, queue, &own, error))
            return false;
        ready[panel] = first + own;
        *count = own < *count ? own : *count;
    }
    return true;
}

static bool render_segment(FramePipeline *state, size_t end, Error *error) {
    size_t ready[LAYERS][MAX_FILM_PANELS] = {0};
    for (size_t count; state->first_item < end; state->first_item += count) {
        timings_enter(PHASE_BUILDING);
        count = end - state->first_item;
        for (int i = 0; i < LAYERS; i++)
            if (!begin_group(state, &state->layers[i], end, ready[i], &count, error))
                return false;
        Pipeline pipeline = {count, count < state->slot_count ? count : state->slot_count,
                             render_frame, deliver_frame, state};
        timings_enter(PHASE_OTHER);
        if (!pipeline_run(&pipeline, state->exec->cpu.pool, error))
            return false;
    }
    return true;
}

// A frame's settings have only its own shot, as the others may change without it.
static cJSON *describe_shot(const Film *film, const EditShot *shot) {
    const FilmSources *sources = film->uncut.panels ? film->uncut.panels->plan.sources : NULL;
    RunDesc desc = sources ? sources->items->desc : film->uncut.single.run.desc;
    ShotDesc alone = shot->desc ? edit_shot_alone(shot) : (ShotDesc){0};
    desc.scene.shots.items = shot->desc ? &alone : NULL;
    desc.scene.shots.count = shot->desc != NULL;
    cJSON *settings = settings_to_json(&desc),
          *labels = sources ? cJSON_AddArrayToObject(settings, "panels") : NULL;
    for (size_t i = 0; sources && i < sources->count; i++)
        cJSON_AddItemToArray(labels, cJSON_CreateString(sources->cases.items[i].label));
    return settings;
}

static void close_layer(ShotLayer *layer) {
    take_renderer_close(&layer->renderer);
    cJSON_Delete(layer->settings);
    *layer = (ShotLayer){0};
}

// The first shot decides how many frames fit in memory. A dissolve holds two shots' frames.
static void make_slots(FramePipeline *state, const TakeRenderer *renderer) {
    const FrameJob *job = state->job;
    size_t bytes = take_renderer_bytes_per_slot(renderer, job->video), layers = 1;
    for (size_t i = 0; i < job->film->edit.shots.count; i++)
        layers = job->film->edit.shots.items[i].dissolve ? LAYERS : layers;
    state->slot_count = exec_frame_slots(state->exec, job->frames.count, layers * bytes);
    state->slots = memory_new(state->slot_count, sizeof *state->slots);
    if (job->stats)
        job->stats->slots = state->slot_count;
}

static bool prepare_layer(FramePipeline *state, ShotLayer *layer, ShotFrame at, Error *error) {
    const Film *film = state->job->film;
    if (!layer->shot) {
        *layer = (ShotLayer){at.shot, .settings = describe_shot(film, at.shot)};
        take_renderer_open(&layer->renderer, film_take(film, at.shot), state->exec->cpu);
        if (!state->slots)
            make_slots(state, &layer->renderer);
        take_renderer_make_slots(&layer->renderer, state->slot_count);
    }
    bool was_frozen = layer->is_frozen;
    layer->is_frozen = edit_is_frozen(at);
    return !layer->is_frozen || was_frozen ||
           take_renderer_draw(&layer->renderer, layer->renderer.slots, 0, error);
}

static void locate_item(const FrameJob *job, size_t item, ShotFrame at[LAYERS]) {
    at[INCOMING] = edit_locate(&job->film->edit, job->frames.items[item]);
    at[OUTGOING] = shot_effects_outgoing(film_page(job->film), at[INCOMING]);
}

static bool is_in_segment(const FramePipeline *state, size_t item) {
    ShotFrame at[LAYERS];
    locate_item(state->job, item, at);
    for (int i = 0; i < LAYERS; i++)
        if (at[i].shot != state->layers[i].shot ||
            (at[i].shot && edit_is_frozen(at[i]) != state->layers[i].is_frozen))
            return false;
    return true;
}

// Gives the item at which the segment ends.
static bool begin_segment(FramePipeline *state, size_t *end, Error *error) {
    ShotLayer *layers = state->layers;
    ShotFrame at[LAYERS];
    locate_item(state->job, state->first_item, at);
    if (at[OUTGOING].shot && at[OUTGOING].shot == layers[INCOMING].shot) {
        close_layer(&layers[OUTGOING]);
        layers[OUTGOING] = layers[INCOMING];
        layers[INCOMING] = (ShotLayer){0};
    }
    for (int i = 0; i < LAYERS; i++)
        if (layers[i].shot != at[i].shot)
            close_layer(&layers[i]);
    timings_enter(PHASE_BUILDING);
    for (int i = 0; i < LAYERS; i++)
        if (at[i].shot && !prepare_layer(state, &layers[i], at[i], error))
            return false;
    for (*end = state->first_item + 1;
         *end < state->job->frames.count && is_in_segment(state, *end);)
        ++*end;
    return true;
}

bool render_frames(const FrameJob *job, const ExecContext *exec, Error *error) {
    FramePipeline state = {job, exec};
    bool ok = progress_update(exec->progress, "rendering", 0, (long)job->frames.count, error);
    for (size_t end; ok && state.first_item < job->frames.count;)
        ok = begin_segment(&state, &end, error) && render_segment(&state, end, error);
    timings_enter(PHASE_OTHER);
    for (int i = 0; i < LAYERS; i++)
        close_layer(&state.layers[i]);
    for (size_t i = 0; i < state.slot_count; i++) {
        shot_compositor_free(&state.slots[i].compositor);
        png_writer_free(&state.slots[i].png);
        video_frame_free(&state.slots[i].picture);
    }
    free(state.slots);
    return ok;
}
