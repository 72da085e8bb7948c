// An anchor: a frame that is traced in full, and kept so that those near it can be interpolated.
#pragma once

#include "render/film/row_buffer.h"
#include "render/reuse/scene_snapshot.h"

// The filtered light at a pixel's main surfaces; see row_buffer.h.
typedef struct {
    int32_t keys[GUIDE_SURFACES];
    Float3 indirect, specular;
} AnchorLight;

// Pixels beside each row, and rows above and below. The nearest two repeat the edge, for filters.
enum { ANCHOR_MARGIN = 32, ANCHOR_SPARE_ROWS = 2 };

// A zeroed Anchor is empty. Drawing it again reuses its memory.
typedef struct Anchor {
    SceneSnapshot snapshot;
    uint64_t serial; // how often it has been drawn
    size_t pitch;    // pixels
    // As displayed, in 16 bits: red and green, and then blue and alpha.
    ALIGNED_ARRAY(uint32_t) colors[2];
    ALIGNED_ARRAY(AnchorLight) light;
} Anchor;

// Where a pixel is in those arrays.
static inline int32_t anchor_index(const Anchor *anchor, int x, int y) {
    return (y + ANCHOR_SPARE_ROWS) * (int32_t)anchor->pitch + x + ANCHOR_MARGIN;
}

// The pixels are not initialised.
void anchor_reshape(Anchor *anchor, int width, int height);

// Call it once the pixels are drawn.
void anchor_repeat_edges(const Anchor *anchor, int width, int height);

void anchor_free(Anchor *anchor);

enum { ANCHORS = 2 };

// The anchors before and after a frame.
typedef struct {
    const Anchor *anchors[ANCHORS];
    float weight; // of the later one, from 0 to 1
} AnchorPair;

// How much linear interpolation errs there, against halfway between them.
static inline float anchor_pair_error_weight(const AnchorPair *pair) {
    return 2 * sqrtf(pair->weight * (1 - pair->weight));
}

static inline bool anchor_pair_shares_camera(const AnchorPair *pair,
                                             const SceneSnapshot *snapshot) {
    return scene_snapshots_share_camera(&pair->anchors[0]->snapshot, snapshot) &&
           scene_snapshots_share_camera(&pair->anchors[1]->snapshot, snapshot);
}
