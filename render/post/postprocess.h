// Post-processing of a traced image: shadow catcher, outlines and white background. Also the AOV
// passes.
#pragma once

#include "core/base/hash.h"
#include "render/post/alpha.h"
#include "render/scene/dirty_regions.h"

// Whether `postprocess` would change anything.
bool postprocess_is_needed(const RenderScene *render_scene);

// The last result, kept while nothing changes. A zeroed PostCache is empty, and serves one film.
typedef struct {
    DirtyRegions dirty_regions;
    Hash traced; // what `result` was made from; not set if there is none
    Image result;
} PostCache;

// Makes `image` from `traced`, which must be a different image.
void postprocess(Cpu cpu, const FrameScene *frame_scene, const Image *traced, PostCache *cache,
                 Image *image);

void post_cache_free(PostCache *cache);

// The depth, normal or id image that the scene asks for. A depth of `far` metres is white.
void aov_render(Cpu cpu, const FrameScene *frame_scene, double far, Image *image);
