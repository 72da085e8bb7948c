// Incremental build of a film's keyframes, frames and video: only what is out of date is redone.
#pragma once

#include "animation/edit.h"
#include "io/image/png_stamp.h"
#include "io/video/video.h"
#include "tools/movie/film_sources.h"

typedef struct {
    FrameRange range;           // with a count of 0 for the whole film
    long last_requested;        // it must be in the film, even if the step passes over it
    long shard, shards;         // the block of that range to render; all of it if `shards` is 0
    const char *folder;         // for numbered frames, or else
    const char *still;          // the one frame's file
    bool has_own_framing;       // see still.h
    const char *keyframes_path; // where a scene's keyframes are kept, if anywhere
    Video *video;               // is made of the frames and finished, if not NULL
    PngStamp stamp;             // the film's, if the caller has computed it; otherwise zeroed
} MovieRequest;

// Plans the edit as far as is possible without simulating: it has no frames if they depend on a
// run that the source does not have yet. Free it even on failure.
bool movie_plan_edit(Edit *edit, const Source *source, Error *error);

// Whether the source can be rendered at all, as far as that shows without simulating. Gives the
// film's count of frames, or 0 if that depends on the run.
bool movie_check_source(const Source *source, long *frames, Error *error);

// The same for a film that may have panels.
bool movie_check_sources(const FilmSources *sources, long *frames, Error *error);

// Checks the sources and the outputs, simulates as much as is needed, and renders what is missing,
// damaged or stale. After a whole film or a shard of one, it removes the folder's old frames that
// lie past the film's end.
bool movie_build_frames(FilmSources *sources, const MovieRequest *request, const ExecContext *exec,
                        Error *error);

// The whole film: NAME.tpk from a scene, NAME/frame_00000.png..., and NAME.mp4 at `path`. Panels
// keep their runs in NAME.runs/.
bool movie_build(FilmSources *sources, const char *path, VideoQuality quality,
                 const ExecContext *exec, Error *error);

static inline VideoFormat movie_video_format(const Scene *scene, VideoQuality quality) {
    return (VideoFormat){scene->render.width, scene->render.height, scene_movie_rate(scene),
                         quality};
}
