// Reads files and pipes, and hands compressed ones to their decompressor.
#include "io/archive/byte_stream.h"

#include "core/model/trajectory.h"
#include "io/archive/decompress.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

bool byte_stream_report(const ByteStream *stream, Error *error) {
    long done = (long)(stream->bytes_read / MEGABYTE), total = (long)(stream->file_size / MEGABYTE);
    return !done || progress_update(stream->progress, "reading MB", done,
                                    stream->file_size ? total + 1 : 0, error);
}

bool byte_stream_check_ratio(const ByteStream *stream, uint64_t unpacked, Error *error) {
    bool is_tight = stream->gzip && stream->is_text;
    int megabytes = is_tight ? GZIP_TEXT_MEGABYTES : UNPACKED_MEGABYTES;
    int ratio = is_tight ? MAX_GZIP_TEXT_RATIO : MAX_COMPRESSION_RATIO;
    return unpacked <= (uint64_t)megabytes * MEGABYTE + (uint64_t)ratio * stream->bytes_read ||
           FAIL(error,
                "%s: its decompressed size passes the limit of %d MB plus %d times its own; if it "
                "is a real run, unpack it first",
                stream->name, megabytes, ratio);
}

bool byte_stream_read_stored(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error) {
    uint64_t left = stream->file_size - stream->bytes_read;
    bool is_pipe = !stream->file_size && stream->descriptor >= 0;
    uint32_t wanted = is_pipe || left > STREAM_BLOCK_BYTES ? STREAM_BLOCK_BYTES : (uint32_t)left;
    *size = stream->content ? wanted : 0;
    if (stream->content)
        memcpy(block, stream->content + stream->bytes_read, wanted);
    for (ssize_t got = 1; got && *size < wanted; *size += (uint32_t)got) {
        got = is_pipe ? read(stream->descriptor, block + *size, wanted - *size)
                      : pread(stream->descriptor, block + *size, wanted - *size,
                              (off_t)(stream->file_offset + stream->bytes_read + *size));
        if (got < 0)
            return FAIL(error, "%s: cannot read: %s", stream->name, strerror(errno));
    }
    stream->bytes_read += *size;
    return byte_stream_report(stream, error);
}

static bool adopt(ByteStream *stream, int descriptor, const char *name, const Progress *progress,
                  Error *error) {
    *stream = descriptor < 0 ? (ByteStream){0} : (ByteStream){name, progress, descriptor};
    return descriptor >= 0 || FAIL(error, "%s: cannot open: %s", name, strerror(errno));
}

bool byte_stream_open(ByteStream *stream, const char *path, const char *name,
                      const Progress *progress, Error *error) {
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (!adopt(stream, descriptor, name, progress, error))
        return false;
    // Standard input may be a file of which a part has been read.
    struct stat status = {0};
    off_t start = lseek(descriptor, 0, SEEK_CUR);
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && start >= 0 &&
        start < status.st_size) {
        stream->file_offset = (uint64_t)start;
        stream->file_size = (uint64_t)(status.st_size - start);
    }
    return true;
}

bool byte_stream_open_range(ByteStream *stream, FileRange range, const char *name,
                            const Progress *progress, Error *error) {
    if (!range.size) {
        byte_stream_open_bytes(stream, &(Bytes){0}, name, progress);
        return true;
    }
    if (!adopt(stream, fcntl(range.descriptor, F_DUPFD_CLOEXEC, 0), name, progress, error))
        return false;
    stream->file_offset = range.offset;
    stream->file_size = range.size;
    return true;
}

void byte_stream_open_bytes(ByteStream *stream, const Bytes *content, const char *name,
                            const Progress *progress) {
    *stream = (ByteStream){name, progress, -1,
                           content->count ? content->items : (const uint8_t *)"", content->count};
}

void byte_stream_close(ByteStream *stream) {
    if (stream->name && !stream->content)
        close(stream->descriptor);
    free(stream->gzip);
    filter_reader_free(stream->filter);
    *stream = (ByteStream){0};
}

static bool decompress(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error) {
    if (!(stream->gzip ? gzip_reader_read : filter_reader_read)(stream, block, size, error))
        return false;
    stream->bytes_unpacked += *size;
    return byte_stream_check_ratio(stream, stream->bytes_unpacked, error);
}

bool byte_stream_read(ByteStream *stream, Bytes *bytes, Error *error) {
    ARRAY_RESERVE(*bytes, bytes->count + STREAM_BLOCK_BYTES);
    uint8_t *block = bytes->items + bytes->count;
    uint32_t size = 0;
    bool is_first = !stream->bytes_read;
    if (!byte_stream_is_compressed(stream) && !byte_stream_read_stored(stream, block, &size, error))
        return false;
    if (is_first && size >= 2 && memcmp(block, "\x1f\x8b", 2) == 0)
        stream->gzip = gzip_reader_start(block, size);
    else if (is_first)
        stream->filter = filter_reader_start(block, size);
    if (byte_stream_is_compressed(stream) && !decompress(stream, block, &size, error))
        return false;
    bytes->count += size;
    stream->at_end = size < STREAM_BLOCK_BYTES;
    return true;
}
