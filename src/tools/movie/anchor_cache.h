// Traces and keeps the two anchors of one span of a film, for its frames to share.
#pragma once

#include "render/renderer.h"
#include "tools/movie/anchor_plan.h"

// A zeroed AnchorCache is empty.
typedef struct {
    Anchor anchors[ANCHORS];
    long frames[ANCHORS]; // one more than the frame that each shows; 0 for none
    AnchorSpan span;
    const Anchor *ends[ANCHORS]; // the span's, which are one if they would be identical
    SceneSnapshot snapshot;      // scratch
} AnchorCache;

// The buffers in which a frame is made.
typedef struct {
    FilmSceneBuilder *builder;
    FrameScene *frame_scene;
    RenderBuffers *buffers;
} AnchorWorkspace;

// Traces those of the span's anchors that it does not hold.
bool anchor_cache_load(AnchorCache *cache, const FilmSource *source, Cpu cpu, AnchorSpan span,
                       AnchorWorkspace workspace, Error *error);

// Whether the frame lies in the span that was last loaded.
bool anchor_cache_holds(const AnchorCache *cache, long frame);

AnchorPair anchor_cache_pair(const AnchorCache *cache, long frame);

void anchor_cache_free(AnchorCache *cache);
