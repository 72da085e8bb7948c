// Which of a film's frames are already on the disk, whole and up to date.
#pragma once

#include "tools/movie/render_frames.h"

// Lists the frames of the range that must be rendered, and tells the user why.
bool stocktake(const FrameStore *store, FrameRange range, const ExecContext *exec, Indices *due,
               Error *error);

bool stocktake_has(const FrameStore *store, long frame);

// Fails if another process has meanwhile removed one of the frames, or put another film's there.
bool stocktake_confirm(const FrameStore *store, FrameRange range, Error *error);

// The film's count of frames, if this one is there to give it; otherwise 0.
long stocktake_film_length(const FrameStore *store, long frame);
