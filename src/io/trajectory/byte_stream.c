// File reading, and streaming gzip decompression with ISA-L's inflate.
#include "io/trajectory/byte_stream.h"

#include "core/model/trajectory.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

// A gzip file is a series of members, each a header, DEFLATE data and a checksum (RFC 1952).
typedef enum { BETWEEN_MEMBERS, IN_HEADER, IN_DATA } GzipPosition;

typedef struct Inflater {
    GzipPosition position;
    uint64_t bytes_inflated;
    struct inflate_state state;
    struct isal_gzip_header header; // isal_inflate's own is lost if a header spans two blocks
    uint8_t input[STREAM_BLOCK_BYTES];
} Inflater;

bool byte_stream_report(const ByteStream *stream, Error *error) {
    long done = (long)(stream->bytes_read / MEGABYTE), total = (long)(stream->file_size / MEGABYTE);
    return !done || progress_update(stream->progress, "reading MB", done,
                                    stream->file_size ? total + 1 : 0, error);
}

// Fills the block, unless the file ends.
static bool read_block(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error) {
    *size = 0;
    if (stream->content) {
        uint64_t left = stream->file_size - stream->bytes_read;
        *size = left < STREAM_BLOCK_BYTES ? (uint32_t)left : STREAM_BLOCK_BYTES;
        memcpy(block, stream->content + stream->bytes_read, *size);
    }
    for (ssize_t got = !stream->content; got && *size < STREAM_BLOCK_BYTES;
         *size += (uint32_t)got) {
        got = read(stream->descriptor, block + *size, STREAM_BLOCK_BYTES - *size);
        if (got < 0)
            return FAIL(error, "%s: cannot read: %s", stream->name, strerror(errno));
    }
    stream->bytes_read += *size;
    return byte_stream_report(stream, error);
}

// Returns an ISA-L status, which is negative for damaged data.
static int inflate_step(Inflater *inflater) {
    struct inflate_state *state = &inflater->state;
    if (inflater->position == IN_DATA) {
        int status = isal_inflate(state);
        if (state->block_state == ISAL_BLOCK_FINISH)
            inflater->position = BETWEEN_MEMBERS;
        return status;
    }
    if (inflater->position == BETWEEN_MEMBERS) {
        for (; state->avail_in && !*state->next_in; state->avail_in--) // padding, as from a tape
            state->next_in++;
        if (!state->avail_in)
            return ISAL_END_INPUT;
        isal_inflate_reset(state);
        isal_gzip_header_init(&inflater->header);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    int status = isal_read_gzip_header(state, &inflater->header);
    inflater->position = status == ISAL_DECOMP_OK ? IN_DATA : IN_HEADER;
    return status;
}

static bool inflate_block(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error) {
    Inflater *inflater = stream->inflater;
    struct inflate_state *state = &inflater->state;
    state->next_out = block;
    state->avail_out = STREAM_BLOCK_BYTES;
    for (bool has_input = true; has_input && state->avail_out;) {
        if (!state->avail_in) {
            state->next_in = inflater->input;
            if (!read_block(stream, inflater->input, &state->avail_in, error))
                return false;
            has_input = state->avail_in;
        }
        int status = inflate_step(inflater);
        if (status < 0)
            return FAIL(error, "%s: its gzip data is damaged: %s", stream->name,
                        status == ISAL_INCORRECT_CHECKSUM ? "the checksum is wrong"
                                                          : "it cannot be unpacked");
    }
    *size = STREAM_BLOCK_BYTES - state->avail_out;
    stream->is_truncated = state->avail_out && inflater->position != BETWEEN_MEMBERS;
    inflater->bytes_inflated += *size;
    return inflater->bytes_inflated <=
               UNPACKED_BYTES_ALLOWED + MAX_COMPRESSION_RATIO * stream->bytes_read ||
           FAIL(error,
                "%s: its decompressed size passes the limit of %d MB plus %d times its own; if it "
                "is a real run, unpack it first",
                stream->name, UNPACKED_BYTES_ALLOWED / MEGABYTE, MAX_COMPRESSION_RATIO);
}

static bool starts_with(const uint8_t *block, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(block, magic, strlen(magic)) == 0;
}

// Refuses other containers by their magic numbers, and replaces gzip data with its first block.
static bool detect_compression(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error) {
    static const struct {
        const char *magic, *advice;
    } others[] = {
        {"\x28\xb5\x2f\xfd", "packed with zstd; pipe it in: zstdcat FILE | topple COMMAND -"},
        {"\xfd\x37zXZ", "packed with xz; pipe it in: xzcat FILE | topple COMMAND -"},
        {"BZh91AY", "packed with bzip2; pipe it in: bzcat FILE | topple COMMAND -"},
        {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save it as CSV"},
        {"\x89TPK", "a keyframe file, which cannot be read from a pipe or as a trajectory"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_with(block, *size, others[i].magic))
            return FAIL(error, "%s: this is %s", stream->name, others[i].advice);
    if (!starts_with(block, *size, "\x1f\x8b"))
        return true;
    Inflater *inflater = stream->inflater = memory_new(1, sizeof *inflater);
    isal_inflate_init(&inflater->state);
    inflater->state.next_in = memcpy(inflater->input, block, *size);
    inflater->state.avail_in = *size;
    return inflate_block(stream, block, size, error);
}

bool byte_stream_open(ByteStream *stream, const char *path, const char *name,
                      const Progress *progress, Error *error) {
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        *stream = (ByteStream){0};
        return FAIL(error, "%s: cannot open: %s", name, strerror(errno));
    }
    struct stat status = {0};
    fstat(descriptor, &status);
    *stream = (ByteStream){name, progress, descriptor, NULL, (uint64_t)status.st_size};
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
    free(stream->inflater);
    *stream = (ByteStream){0};
}

bool byte_stream_read(ByteStream *stream, Bytes *bytes, Error *error) {
    ARRAY_RESERVE(*bytes, bytes->count + STREAM_BLOCK_BYTES);
    uint8_t *block = bytes->items + bytes->count;
    uint32_t size;
    bool is_first = !stream->bytes_read;
    if (!(stream->inflater ? inflate_block : read_block)(stream, block, &size, error) ||
        (is_first && !detect_compression(stream, block, &size, error)))
        return false;
    bytes->count += size;
    stream->at_end = size < STREAM_BLOCK_BYTES;
    return true;
}
