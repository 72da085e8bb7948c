// Validates a PNG image sequence from any program: no gaps, no damage, one size and one run.
#pragma once

#include "core/model/rate.h"
#include "run/context.h"
#include "tools/movie/frame_folder.h"

typedef struct {
    const char *folder;
    Rate rate;        // zeroed for the frames' own
    FrameRange range; // by the numbers in the names; with a count of 0 for all
    bool allow_mixed; // frames of different runs are meant to be joined
} SequenceRequest;

// A zeroed FrameSequence is empty.
typedef struct {
    FrameList list;
    int width, height;
    Rate rate;        // zeroed if nothing gives one
    Hash fingerprint; // that all the frames share, if there is one
    Hash content;     // it changes if any frame does
} FrameSequence;

// Reads every frame, and fails on a gap, damage, or frames that do not belong together. Free the
// sequence even on failure.
bool sequence_check(FrameSequence *sequence, const SequenceRequest *request,
                    const ExecContext *exec, Error *error);
void sequence_free(FrameSequence *sequence);

// The `content` of `count` consecutive frames, as topple wrote them. `shots` combines the hashes of
// their ShotStamps in turn, if they have any.
Hash sequence_content_hash(const PngStamp *stamp, long first, long count, Hash shots);
