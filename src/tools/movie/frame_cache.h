// Which of a film's frames are already on the disk, whole and up to date.
#pragma once

#include "tools/movie/render_frames.h"

typedef enum { FRAME_CURRENT, FRAME_MISSING, FRAME_DAMAGED, FRAME_STALE, FRAME_STATES } FrameState;

// A zeroed one is ready. The caller frees `due`.
typedef struct {
    Indices due; // the frames that must be rendered
    long counts[FRAME_STATES];
    Error first[FRAME_STATES]; // the path of the first frame in each state, and the reason
} FrameScan;

bool stocktake(const FrameStore *store, FrameRange range, const ExecContext *exec, FrameScan *scan,
               Error *error);

// Tells the user what will be rendered, and why.
void frame_cache_explain(const FrameStore *store, const FrameScan *scan, const Progress *progress);

bool stocktake_has(const FrameStore *store, long frame);

// Fails if another process has meanwhile removed one of the frames, or put another film's there.
bool stocktake_confirm(const FrameStore *store, FrameRange range, Error *error);

// The film's count of frames, if this one is there to give it; otherwise 0.
long stocktake_film_length(const FrameStore *store, long frame);
