#include "tools/movie/take_renderer.h"

#include "core/base/clock.h"
#include "io/video/video.h"
#include "tools/movie/frame_cache.h"

void take_renderer_open(TakeRenderer *renderer, const Take *take, Cpu cpu) {
    size_t panels = take_panel_count(take);
    *renderer = (TakeRenderer){take, memory_new(panels, sizeof(MovieContext)), panels};
    const CameraAnimation *animations = take_animations(take);
    for (size_t i = 0; i < panels; i++)
        movie_context_init(&renderer->contexts[i], animations[i].run, &animations[i], cpu);
}

size_t take_renderer_bytes_per_slot(const TakeRenderer *renderer, bool with_video) {
    size_t bytes = sizeof(TakeSlot);
    for (size_t i = 0; i < renderer->panel_count; i++) {
        const ResolvedSettings *settings = &renderer->contexts[i].render_scene.settings;
        size_t picture = video_frame_bytes(settings->width, settings->height,
                                           settings->is_16bit || settings->transparent);
        bytes += movie_context_bytes_per_frame(&renderer->contexts[i]) + (with_video ? picture : 0);
    }
    return bytes;
}

void take_renderer_make_slots(TakeRenderer *renderer, size_t count) {
    renderer->slots = memory_new(count, sizeof *renderer->slots);
    renderer->slot_count = count;
    for (TakeSlot *slot = renderer->slots; slot < renderer->slots + count; slot++) {
        slot->renderers = memory_new(renderer->panel_count, sizeof *slot->renderers);
        slot->panel_images = memory_new(renderer->panel_count, sizeof *slot->panel_images);
        for (size_t i = 0; i < renderer->panel_count; i++)
            slot->renderers[i].shared_anchors = &renderer->slots->renderers[i].anchors;
    }
}

static void slot_free(TakeSlot *slot, size_t panel_count) {
    for (size_t i = 0; i < panel_count; i++) {
        frame_renderer_free(&slot->renderers[i]);
        free(slot->panel_images[i].pixels.items);
    }
    free(slot->renderers);
    free(slot->panel_images);
    free(slot->layer.pixels.items);
    free(slot->image.pixels.items);
}

void take_renderer_close(TakeRenderer *renderer) {
    for (size_t i = 0; i < renderer->slot_count; i++)
        slot_free(&renderer->slots[i], renderer->panel_count);
    free(renderer->slots);
    for (size_t i = 0; i < renderer->panel_count; i++)
        movie_context_free(&renderer->contexts[i]);
    free(renderer->contexts);
    *renderer = (TakeRenderer){0};
}

// For `count` of the span's frames. With statistics, its two anchors are timed apart.
static bool load_anchors(FrameRenderer *renderer, const MovieContext *context, AnchorSpan span,
                         size_t count, AnchorTimes *times, Error *error) {
    if (!times)
        return frame_renderer_load_anchors(renderer, context, span, error);
    double start = clock_seconds();
    bool ok =
        frame_renderer_load_anchors(renderer, context, (AnchorSpan){span.first, span.first}, error);
    double middle = clock_seconds();
    ok = ok && frame_renderer_load_anchors(renderer, context, span, error);
    double end = clock_seconds();
    times->opening = times->spent > 0 ? times->opening : middle - start;
    times->spent += end - start;
    times->shares += (end - middle) * (double)count / (double)(span.last - span.first);
    return ok;
}

static long own_frame(FrameQueue queue, size_t item) { return queue.frames[item] - queue.offset; }

bool take_renderer_begin_group(TakeRenderer *renderer, size_t panel, FrameQueue queue,
                               size_t *count, Error *error) {
    FrameRenderer *keeper = &renderer->slots->renderers[panel];
    const MovieContext *context = &renderer->contexts[panel];
    for (*count = 0; *count < queue.count;) {
        size_t first = *count, end = first + 1;
        // The run may end at an anchor that is the last frame wanted.
        if (end == queue.count && frame_renderer_is_anchor(context, own_frame(queue, first))) {
            *count = end;
            break;
        }
        AnchorSpan span;
        if (!frame_renderer_find_span(keeper, context, own_frame(queue, first), &span, error))
            return false;
        while (end < queue.count && own_frame(queue, end) < span.last)
            end++;
        bool needs_anchors = false;
        for (size_t i = first; i < end && !needs_anchors; i++)
            needs_anchors = own_frame(queue, i) != span.first &&
                            !(queue.done && frame_cache_has(queue.done, queue.frames[i]));
        if (needs_anchors && first)
            break;
        *count = end;
        if (needs_anchors)
            return load_anchors(keeper, context, span, end, queue.times, error);
    }
    return true;
}

bool take_renderer_draw(const TakeRenderer *renderer, TakeSlot *slot, long frame, Error *error) {
    const PanelFilm *film = renderer->take->panels;
    PanelImage panels[MAX_FILM_PANELS];
    for (size_t i = 0; i < renderer->panel_count; i++) {
        Image *image = film ? &slot->panel_images[i] : &slot->image;
        if (!frame_renderer_render(&slot->renderers[i], &renderer->contexts[i], (double)frame,
                                   image, error))
            return false;
        slot->changed = slot->renderers[i].changed;
        panels[i] = (PanelImage){image, slot->changed};
    }
    return !film || panel_film_compose(film, panels, (double)frame, &slot->layer, &slot->image,
                                       &slot->changed, error);
}
