#include "tools/movie/frame_file.h"

#include "core/base/path.h"

#include <sys/stat.h>

// The largest image, in 16-bit RGBA that does not compress, takes two thirds of this.
#define MAX_FILE_BYTES ((size_t)3 << 30)

// Some processors copy three times as slowly to an address that is not on a cache line, as those
// from malloc are not, and that copy is most of the cost of checking a frame.
static void reserve_aligned(Bytes *content, size_t file_bytes) {
    enum { STEP = 1 << 18 }; // more than path_read_file keeps spare
    size_t capacity = (file_bytes / STEP + 2) * STEP;
    if (content->capacity >= capacity)
        return;
    free(content->items);
    *content = (Bytes){memory_require(aligned_alloc(CACHE_LINE, capacity)), .capacity = capacity};
}

bool frame_file_load(FrameFile *file, const char *path, Error *error) {
    file->content.count = 0;
    if (path_is_stream(path))
        return FAIL(error, "%s: a frame cannot be read from a pipe or device", path);
    struct stat status;
    if (stat(path, &status) == 0 && (size_t)status.st_size <= MAX_FILE_BYTES)
        reserve_aligned(&file->content, (size_t)status.st_size);
    if (!path_read_file(path, MAX_FILE_BYTES, &file->content, error))
        return false;
    uint32_t pixels_crc;
    if (!png_verify(&file->content, &pixels_crc, error))
        return FAIL_PREFIXED(error, "%s: damaged or unreadable PNG: ", path);
    Image size = {0};
    if (!png_read_header(&file->content, &size, &file->metadata, error))
        return FAIL_PREFIXED(error, "%s: ", path);
    file->width = size.width;
    file->height = size.height;
    const PngStamp *stamp = &file->metadata.stamp;
    file->is_untouched = hash_is_set(stamp->fingerprint) && stamp->pixels_crc == pixels_crc;
    return true;
}

bool frame_file_is_intact(const FrameFile *file) {
    Error why;
    return file->is_untouched || (hash_is_set(file->metadata.stamp.fingerprint) &&
                                  png_state(&file->content, NULL, &why) == PNG_INTACT);
}

void frame_file_free(FrameFile *file) {
    free(file->content.items);
    *file = (FrameFile){0};
}
