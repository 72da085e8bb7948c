// Where a movie's frames and keyframes are stored.
#pragma once

#include "core/base/hash.h"

// Where the frames of NAME.EXT go: in NAME/, unless that holds a different film that was made for
// a movie of the same name in another format, and then in NAME.EXT.frames/. `film` is the frames'
// fingerprint, or zero if it is not known yet. The caller frees the path.
char *movie_frame_folder(const char *movie, Hash film);

// NAME.EXT.frames/ if that exists, or else NULL. The caller frees the path.
char *movie_find_own_folder(const char *movie);

// Whether the frame folder is NAME.EXT.frames/ rather than NAME/.
bool movie_is_own_folder(const char *movie, const char *frame_folder);

// NAME.tpk, or NAME.EXT.tpk beside NAME.EXT.frames/. An MP4 always has NAME.tpk, as later commands
// expect the main movie's run there. The caller frees the path.
char *movie_keyframes_path(const char *movie, const char *frame_folder);
