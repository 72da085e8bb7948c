#include "tools/movie/movie_ownership.h"

#include "core/base/file_guard.h"
#include "core/base/file_read.h"
#include "core/base/path.h"
#include "tools/movie/frame_ownership.h"

#include <endian.h>
#include <fcntl.h>
#include <unistd.h>

static uint64_t read_big_endian(int descriptor, uint64_t offset, size_t bytes) {
    uint64_t value = 0;
    Error ignored;
    file_read_at(descriptor, offset, &value, bytes, &ignored);
    return be64toh(value) >> (64 - 8 * bytes);
}

// Whether the container ends too soon, as topple's own does when it has lost its fingerprint.
static bool is_truncated(int descriptor, const char *path) {
    uint64_t size = (uint64_t)lseek(descriptor, 0, SEEK_END), end = 0;
    if (file_guard_starts_with(path, "GIF8"))
        return read_big_endian(descriptor, size - 2, 2) != ';'; // a block terminator, the trailer
    if (file_guard_starts_with(path, "\x1a\x45\xdf\xa3")) {     // WebM: the Segment's 56-bit size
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
    if (file_guard_has_marker(path, "topple:fingerprint "))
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
