#include "tools/movie/movie_paths.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/frame_ownership.h"

#include <unistd.h>

#define MOVIE_FRAMES_SUFFIX ".frames"

// If several share NAME/, it belongs to the first.
static const char *const EXTENSIONS[] = {".mp4", ".webm", ".gif"};

static bool exists(const char *stem, const char *extension, const char *suffix) {
    char *path = text_format("%s%s%s", stem, extension, suffix);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

// The extension of the movie whose frames are in NAME/, or NULL if there is none yet.
static const char *folder_owner(const char *stem) {
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (exists(stem, EXTENSIONS[i], "") && !exists(stem, EXTENSIONS[i], MOVIE_FRAMES_SUFFIX))
            return EXTENSIONS[i];
    return NULL;
}

static bool may_use_plain_folder(const char *movie, const char *stem, Hash film) {
    bool has_own_folder = exists(movie, "", MOVIE_FRAMES_SUFFIX);
    // Frames with no movie are from `render`, or most likely from an interrupted MP4.
    const char *owner = folder_owner(stem);
    if (!has_own_folder && path_has_extension(movie, owner ? owner : EXTENSIONS[0]))
        return true;
    FolderContents contents = frame_folder_inspect(stem, film);
    if (contents.has_frames && !contents.has_other_film)
        return true;
    if (has_own_folder || (owner && (contents.has_frames || exists(stem, ".tpk", ""))))
        return false;
    // A few trial frames are no film.
    long frames = contents.stamp.frames ? contents.stamp.frames : contents.stamp.shot.frames;
    return !contents.has_other_film ||
           ((long)contents.count < frames &&
            !frame_folder_read_mark(stem, contents.stamp.fingerprint).frames);
}

char *movie_frame_folder(const char *movie, Hash film) {
    char *stem = path_with_extension(movie, "");
    if (may_use_plain_folder(movie, stem, film))
        return stem;
    free(stem);
    return text_format("%s" MOVIE_FRAMES_SUFFIX, movie);
}

char *movie_find_own_folder(const char *movie) {
    return exists(movie, "", MOVIE_FRAMES_SUFFIX) ? text_format("%s" MOVIE_FRAMES_SUFFIX, movie)
                                                  : NULL;
}

bool movie_is_own_folder(const char *movie, const char *frame_folder) {
    return strncmp(frame_folder, movie, strlen(movie)) == 0;
}

char *movie_keyframes_path(const char *movie, const char *frame_folder) {
    bool is_apart =
        movie_is_own_folder(movie, frame_folder) && !path_has_extension(movie, EXTENSIONS[0]);
    return is_apart ? text_format("%s.tpk", movie) : path_with_extension(movie, ".tpk");
}
