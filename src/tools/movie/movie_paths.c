#include "tools/movie/movie_paths.h"

#include "core/base/file_guard.h"
#include "core/base/file_read.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "tools/movie/frame_folder.h"

#include <endian.h>
#include <fcntl.h>
#include <unistd.h>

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
    if (exists(movie, "", MOVIE_FRAMES_SUFFIX))
        return false;
    // Frames with no movie are from `render`, or from an interrupted MP4 most likely.
    const char *owner = folder_owner(stem);
    if (path_has_extension(movie, owner ? owner : EXTENSIONS[0]))
        return true;
    FolderContents contents = frame_folder_inspect(stem, film);
    return contents.has_frames ? !contents.has_other_film : !owner || !exists(stem, ".tpk", "");
}

char *movie_frame_folder(const char *movie, Hash film) {
    char *stem = path_with_extension(movie, "");
    if (may_use_plain_folder(movie, stem, film))
        return stem;
    free(stem);
    return text_format("%s" MOVIE_FRAMES_SUFFIX, movie);
}

char *movie_keyframes_path(const char *movie, const char *frame_folder) {
    return strlen(frame_folder) > strlen(movie) ? text_format("%s.tpk", movie)
                                                : path_with_extension(movie, ".tpk");
}

static uint64_t read_big_endian(int descriptor, uint64_t offset, size_t bytes) {
    uint64_t value = 0;
    Error ignored;
    descriptor_read_at(descriptor, offset, &value, bytes, &ignored);
    return be64toh(value) >> (64 - 8 * bytes);
}

// Whether the container ends too soon, as topple's own does when it has lost its fingerprint.
static bool is_truncated(int descriptor, const char *path) {
    uint64_t size = (uint64_t)lseek(descriptor, 0, SEEK_END), end = 0;
    if (file_starts_with(path, "GIF8"))
        return read_big_endian(descriptor, size - 2, 2) != ';'; // a block terminator, the trailer
    if (file_starts_with(path, "\x1a\x45\xdf\xa3")) {           // WebM: the Segment's 56-bit size
        uint64_t segment = 5 + (read_big_endian(descriptor, 4, 1) & 0x7f);
        uint64_t coded = read_big_endian(descriptor, segment + 4, 8);
        uint64_t unknown = (UINT64_C(1) << 56) - 1;
        return coded >> 56 == 1 && (coded & unknown) != unknown &&
               segment + 12 + (coded & unknown) > size;
    }
    if (read_big_endian(descriptor, 4, 4) != 0x66747970) // "ftyp"
        return false;
    for (uint64_t box = 8; end < size && box >= 8; end += box) {
        if (size - end < 8)
            return true;
        box = read_big_endian(descriptor, end, 4);
    }
    return end > size;
}

bool movie_is_ours(const char *path, Error *why) {
    if (file_has_marker(path, "topple:fingerprint "))
        return true;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char *folder = path_with_extension(path, "");
    bool is_damaged = descriptor >= 0 && is_truncated(descriptor, path) &&
                      frame_folder_inspect(folder, (Hash){0}).has_frames;
    if (descriptor >= 0)
        close(descriptor);
    free(folder);
    return is_damaged || FAIL(why, "it is not a movie that topple made");
}
