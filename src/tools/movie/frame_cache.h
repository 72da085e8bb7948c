// The frame cache: which of a film's frames are already on disk, intact and up to date.
#pragma once

#include "run/context.h"
#include "tools/movie/frame_store.h"

typedef enum {
    FRAME_CURRENT,
    FRAME_MISSING,
    FRAME_DAMAGED,
    FRAME_STALE,
    FRAME_STATE_COUNT
} FrameState;

// A zeroed one is ready. The caller frees `outdated`.
typedef struct {
    Indices outdated; // the frames that must be rendered
    long counts[FRAME_STATE_COUNT];
    Error first[FRAME_STATE_COUNT]; // the path of the first frame in each state, and the reason
} FrameScan;

// Classifies every frame of the range. Under --force, all are to be rendered.
bool frame_cache_scan(const FrameStore *store, FrameRange range, const ExecContext *exec,
                      FrameScan *scan, Error *error);

// Tells the user what will be rendered, and why.
void frame_cache_explain(const FrameStore *store, const FrameScan *scan, const Progress *progress);

bool frame_cache_has(const FrameStore *store, long frame);

// Whether writing those frames would replace a file that is not this film's.
bool frame_cache_replaces_others(const FrameStore *store, const Indices *frames);

// Fails if another process has meanwhile removed one of the frames, or put another film's there.
bool frame_cache_verify(const FrameStore *store, FrameRange range, Error *error);

// The film's count of frames, if this one is there to give it; otherwise 0.
long frame_cache_film_length(const FrameStore *store, long frame);
