#include "tools/movie/anchor_cache.h"

#include "core/base/pool_cancel.h"
#include "core/base/timings.h"

// Sets one end of the span. It may overwrite any anchor but `kept`.
static bool load_end(AnchorCache *cache, const FilmSource *source, Cpu cpu, long frame,
                     const Anchor *kept, AnchorWorkspace workspace, const Anchor **end,
                     Error *error) {
    for (int k = 0; k < ANCHORS; k++) {
        *end = &cache->anchors[k];
        if (cache->frames[k] == frame + 1)
            return true;
    }
    timings_enter(PHASE_BUILDING);
    if (!film_scene_build(workspace.builder, source, (double)frame, workspace.frame_scene, error))
        return false;
    const Frame *state = &workspace.builder->interpolator.frame;
    scene_snapshot_take(&cache->snapshot, workspace.frame_scene, state);
    int slot = 0;
    while (slot < ANCHORS &&
           !(cache->frames[slot] &&
             scene_snapshots_are_identical(&cache->snapshot, &cache->anchors[slot].snapshot)))
        slot++;
    if (slot == ANCHORS) {
        slot = kept == &cache->anchors[0];
        cache->frames[slot] = 0;
        timings_enter(PHASE_TRACING);
        renderer_draw_anchor(cpu, workspace.frame_scene, state, workspace.buffers,
                             &cache->anchors[slot]);
        if (!pool_check_cancelled(cpu.pool, error))
            return false;
    }
    cache->frames[slot] = frame + 1;
    *end = &cache->anchors[slot];
    return true;
}

bool anchor_cache_load(AnchorCache *cache, const FilmSource *source, Cpu cpu, AnchorSpan span,
                       AnchorWorkspace workspace, Error *error) {
    cache->span = (AnchorSpan){0};
    const Anchor *holds_last = NULL;
    for (int k = 0; k < ANCHORS; k++)
        holds_last = cache->frames[k] == span.last + 1 ? &cache->anchors[k] : holds_last;
    if (!load_end(cache, source, cpu, span.first, holds_last, workspace, &cache->ends[0], error) ||
        !load_end(cache, source, cpu, span.last, cache->ends[0], workspace, &cache->ends[1], error))
        return false;
    cache->span = span;
    return true;
}

bool anchor_cache_holds(const AnchorCache *cache, long frame) {
    return cache->span.first <= frame && frame <= cache->span.last &&
           cache->span.first < cache->span.last;
}

AnchorPair anchor_cache_pair(const AnchorCache *cache, long frame) {
    AnchorSpan span = cache->span;
    if (frame == span.first || frame == span.last) {
        const Anchor *anchor = cache->ends[frame == span.last];
        return (AnchorPair){{anchor, anchor}, 0};
    }
    return (AnchorPair){{cache->ends[0], cache->ends[1]},
                        (float)(frame - span.first) / (float)(span.last - span.first)};
}

void anchor_cache_free(AnchorCache *cache) {
    for (int k = 0; k < ANCHORS; k++)
        anchor_free(&cache->anchors[k]);
    scene_snapshot_free(&cache->snapshot);
    *cache = (AnchorCache){0};
}
