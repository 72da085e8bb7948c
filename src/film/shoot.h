// Rendering a run's frames to PNG files, and on into a movie.
#pragma once

#include "film/studio.h"
#include "film/timeline.h"
#include "media/video.h"

typedef struct {
    FrameRange range;
    const char *folder;         // for numbered frames, or else
    const char *still;          // the one frame's file
    const char *keyframes_path; // where a scene's keyframes are kept, if anywhere
    long trim_from;             // if not 0, the folder's old frames from this number on are removed
    Video *video;               // also gets the frames, if not NULL
} Shoot;

// Whether the input can be rendered at all. Gives its whole film.
bool shoot_check(const Input *input, FrameRange *film, Error *error);

// For an input that has passed shoot_check. Checks the outputs, simulates as much as is needed, and
// renders.
bool shoot_frames(Input *input, const Shoot *shoot, const Studio *studio, Error *error);

// The whole film: NAME.tpk from a scene, NAME/frame_00000.png..., and NAME.mp4 at `path`.
bool shoot_movie(Input *input, const char *path, VideoQuality quality, const Studio *studio,
                 Error *error);
