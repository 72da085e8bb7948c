// Whether a folder's numbered PNG files, from any program, make one whole film.
#pragma once

#include "core/model/rate.h"
#include "run/context.h"
#include "tools/movie/frame_folder.h"

typedef struct {
    const char *folder;
    Rate rate;        // zeroed for the frames' own
    FrameRange range; // by the numbers in the names; with a count of 0 for all
    bool may_mix;     // frames of different runs are meant to be joined
} SeriesRequest;

// A zeroed Series is empty.
typedef struct {
    FrameList list;
    int width, height;
    Rate rate;        // zeroed if nothing gives one
    Hash fingerprint; // that all the frames share, if there is one
    Hash content;     // it changes if any frame does
} Series;

// Reads every frame, and fails on a gap, damage, or frames that do not belong together. Free the
// series even on failure.
bool series_examine(Series *series, const SeriesRequest *request, const ExecContext *exec,
                    Error *error);
void series_free(Series *series);

// The `content` of so many consecutive frames, as topple wrote them.
Hash series_content(const PngStamp *stamp, long first, long count);
