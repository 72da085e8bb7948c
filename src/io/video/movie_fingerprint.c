#include "io/video/movie_fingerprint.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <sys/stat.h>
#include <unistd.h>

#define LABEL "topple:fingerprint "

// The label, the fingerprint, a space, and the CRC-32 of all that is before the trailer.
enum { TEXT_BYTES = 60, MAX_TRAILER_BYTES = TEXT_BYTES + 12 };
_Static_assert(sizeof LABEL - 1 + HASH_DIGITS + 1 + 8 == TEXT_BYTES,
               "the size is coded in TRAILER_FORMATS");

// How a container holds the text in an element that players skip.
typedef struct {
    const char *muxer;
    const char *head, *tail;
    size_t head_bytes, tail_bytes;
    off_t overwritten_bytes; // bytes at the file's end
} TrailerFormat;

static const TrailerFormat TRAILER_FORMATS[] = {
    {"mp4", "\0\0\0\104free", "", 8, 0, 0},  // a box of free space
    {"webm", "\xec\xbc", "", 2, 0, 0},       // a Void element
    {"gif", "\x21\xfe\x3c", "\0;", 3, 2, 1}, // a comment, then the GIF's own last byte
};

static const TrailerFormat *trailer_format(const char *muxer) {
    const TrailerFormat *format = TRAILER_FORMATS;
    while (format + 1 < TRAILER_FORMATS + COUNT_OF(TRAILER_FORMATS) &&
           strcmp(format->muxer, muxer) != 0)
        format++;
    return format;
}

static size_t trailer_bytes(const TrailerFormat *format) {
    return format->head_bytes + TEXT_BYTES + format->tail_bytes;
}

// The trailer for the first `size` bytes of the file. On failure errno says why.
static bool make_trailer(int descriptor, off_t size, const TrailerFormat *format, Hash fingerprint,
                         char trailer[MAX_TRAILER_BYTES]) {
    enum { BLOCK_BYTES = 1 << 16 };
    uint8_t block[BLOCK_BYTES];
    uint32_t crc = 0;
    errno = EIO; // for a file that ends too soon
    for (off_t at = 0; at < size;) {
        ssize_t got = pread(descriptor, block,
                            size - at < BLOCK_BYTES ? (size_t)(size - at) : BLOCK_BYTES, at);
        if (got <= 0)
            return false;
        crc = crc32_gzip_refl(crc, block, (size_t)got);
        at += got;
    }
    memcpy(trailer, format->head, format->head_bytes);
    snprintf(trailer + format->head_bytes, TEXT_BYTES + 1, LABEL "%s %08x",
             hash_to_text(fingerprint).text, crc);
    memcpy(trailer + format->head_bytes + TEXT_BYTES, format->tail, format->tail_bytes);
    return true;
}

// Players expect nothing after a WebM file's Segment, so that is made longer. It follows a short
// header, and its size takes eight bytes.
static bool lengthen_segment(int descriptor, size_t extra_bytes) {
    static const uint8_t segment[] = {0x18, 0x53, 0x80, 0x67, 0x01};
    uint8_t start[64];
    uint64_t size;
    errno = EIO;
    if (pread(descriptor, start, sizeof start, 0) != sizeof start)
        return false;
    const uint8_t *found = memmem(start, sizeof start - sizeof size, segment, sizeof segment);
    if (!found)
        return false;
    off_t at = found - start + (off_t)sizeof segment - 1;
    memcpy(&size, start + at, sizeof size);
    size = __builtin_bswap64(__builtin_bswap64(size) + extra_bytes);
    return pwrite(descriptor, &size, sizeof size, at) == sizeof size;
}

bool movie_fingerprint_append(OutputFile *file, const char *muxer, Hash fingerprint, Error *error) {
    const TrailerFormat *format = trailer_format(muxer);
    char trailer[MAX_TRAILER_BYTES];
    if (strcmp(muxer, "webm") == 0 &&
        !lengthen_segment(fileno(file->stream), trailer_bytes(format)))
        return FAIL(error, "%s: cannot write: %s", file->name, strerror(errno));
    if (fseeko(file->stream, -format->overwritten_bytes, SEEK_END) != 0 ||
        !make_trailer(fileno(file->stream), ftello(file->stream), format, fingerprint, trailer))
        return FAIL(error, "%s: cannot read back: %s", file->name, strerror(errno));
    return output_file_write(file, trailer, trailer_bytes(format), error);
}

static bool check_trailer(int descriptor, const TrailerFormat *format, Hash fingerprint,
                          Error *verdict) {
    struct stat status;
    size_t size = trailer_bytes(format);
    char found[MAX_TRAILER_BYTES] = "", wanted[MAX_TRAILER_BYTES];
    const char *label = found + format->head_bytes, *digits = label + strlen(LABEL);
    Hash stored;
    if (fstat(descriptor, &status) != 0 ||
        pread(descriptor, found, size, status.st_size - (off_t)size) != (ssize_t)size ||
        strncmp(label, LABEL, strlen(LABEL)) != 0 || !hash_parse(&digits, &stored))
        return FAIL(verdict, "it was cut short, or has no fingerprint");
    if (!hash_equal(stored, fingerprint))
        return FAIL(verdict, "stale: its frames or the encoder's settings changed");
    if (!make_trailer(descriptor, status.st_size - (off_t)size, format, fingerprint, wanted) ||
        memcmp(found, wanted, size) != 0)
        return FAIL(verdict, "damaged: it fails its checksum");
    error_set(verdict, "up to date");
    return true;
}

bool movie_fingerprint_check(const char *path, const char *muxer, Hash fingerprint,
                             Error *verdict) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(verdict, "%s", "");
    bool ok = check_trailer(descriptor, trailer_format(muxer), fingerprint, verdict);
    close(descriptor);
    error_prefix(verdict, "%s: ", path);
    return ok;
}
