// Composites the shadow catcher, outlines and white background.
#include "render/post/postprocess.h"

#include "render/post/outline.h"
#include "render/post/shadow_catcher.h"

bool postprocess_is_needed(const RenderScene *render_scene) {
    return render_scene->settings.hides_planes || render_scene->settings.on_white ||
           render_scene->scene->render.outlines;
}

static void composite(Cpu cpu, const FrameScene *frame_scene, Image *image) {
    shadow_catcher_composite(cpu, frame_scene, image);
    if (frame_scene->render_scene->scene->render.outlines)
        outlines_draw(cpu, frame_scene, image);
    if (frame_scene->render_scene->settings.on_white)
        image_composite_on_white(image);
    image_bleed_alpha(image);
}

// An unchanged trace is not enough: a body out of view may move its shadow on a hidden plane.
void postprocess(Cpu cpu, const FrameScene *frame_scene, const Image *traced, PostCache *cache,
                 Image *image) {
    if (!postprocess_is_needed(frame_scene->render_scene)) {
        image_copy(image, traced);
        return;
    }
    DirtyRegions *dirty = &cache->dirty_regions;
    dirty_regions_update(dirty, frame_scene);
    bool is_resting = dirty->stable_frames >= 2 && !dirty->boxes.items.count;
    Hash hash = is_resting ? hash_bytes(traced->pixels.items, traced->pixels.count) : (Hash){0};
    if (is_resting && hash_equal(hash, cache->traced)) {
        image_copy(image, &cache->result);
        return;
    }
    image_copy(image, traced);
    composite(cpu, frame_scene, image);
    cache->traced = hash;
    if (is_resting)
        image_copy(&cache->result, image);
}

void post_cache_free(PostCache *cache) {
    dirty_regions_free(&cache->dirty_regions);
    free(cache->result.pixels.items);
}
