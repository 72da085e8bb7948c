// Keeps the frames of shots that have only moved in the film, by giving them their new numbers.
#pragma once

#include "tools/movie/frame_cache.h"

// As frame_cache_scan, but it first fills the outdated frames whose pixels the folder has under
// other numbers. It fails, with nothing changed, if an outdated frame may not be replaced.
bool frame_renumber_and_scan(const FrameStore *store, FrameRange range, const ExecContext *exec,
                             FrameScan *scan, Error *error);
