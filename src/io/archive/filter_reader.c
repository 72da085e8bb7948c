// Streaming bzip2, xz and zstd decompression with libarchive's filters, which verify each format's
// checksums.
#include "io/archive/decompress.h"
#include "io/archive/libarchive.h"

typedef struct {
    const char *name, *magic;
    int (**support)(struct archive *);
} Filter;

static const Filter FILTERS[] = {
    {"bzip2", "BZh?1AY&SY", &libarchive.archive_read_support_filter_bzip2},
    {"bzip2", "BZh?\x17rE8P\x90", &libarchive.archive_read_support_filter_bzip2}, // no data
    {"xz", "\xfd\x37zXZ", &libarchive.archive_read_support_filter_xz},
    {"zstd", "\x28\xb5\x2f\xfd", &libarchive.archive_read_support_filter_zstd},
    {"zstd", "?\x2a\x4d\x18", &libarchive.archive_read_support_filter_zstd}, // a skippable frame
};

typedef struct FilterReader {
    const Filter *filter;
    struct archive *archive;
    // These two are those of the call in progress, since the stream may be copied between calls.
    ByteStream *stream;
    Error *error;
    bool input_failed, input_ended;
    uint32_t unread; // of the first block
    uint8_t input[STREAM_BLOCK_BYTES];
} FilterReader;

// A ? stands for any byte.
static bool has_magic(const uint8_t *block, size_t size, const char *magic) {
    for (size_t i = 0; magic[i]; i++)
        if (i == size || (magic[i] != '?' && block[i] != (uint8_t)magic[i]))
            return false;
    return true;
}

FilterReader *filter_reader_start(const uint8_t *block, uint32_t size) {
    for (const Filter *filter = FILTERS; filter < FILTERS + COUNT_OF(FILTERS); filter++) {
        if (!has_magic(block, size, filter->magic))
            continue;
        FilterReader *reader = memory_new(1, sizeof *reader);
        reader->filter = filter;
        reader->unread = size;
        memcpy(reader->input, block, size);
        return reader;
    }
    return NULL;
}

static la_ssize_t supply_input(struct archive *archive, void *context, const void **block) {
    (void)archive;
    FilterReader *reader = context;
    uint32_t size = reader->unread;
    reader->unread = 0;
    reader->input_failed =
        !size && !byte_stream_read_stored(reader->stream, reader->input, &size, reader->error);
    reader->input_ended = !size;
    *block = reader->input;
    return reader->input_failed ? ARCHIVE_FATAL : (la_ssize_t)size;
}

// A decoder that fails once it has asked for more than there is has met the end of a cut file.
static bool explain_failure(FilterReader *reader, const char *reason, Error *error) {
    reader->stream->is_truncated = reader->input_ended && !reader->input_failed;
    return !reader->input_failed &&
           (reader->input_ended || FAIL(error, "%s: its %s data is damaged: %s",
                                        reader->stream->name, reader->filter->name, reason));
}

static bool create_archive(FilterReader *reader, Error *error) {
    if (!libarchive_load(reader->stream->name, error))
        return false;
    reader->archive = memory_require(libarchive.archive_read_new());
    libarchive.archive_read_support_format_raw(reader->archive);
    libarchive.archive_read_support_format_empty(reader->archive);
    // A warning means that it lacks the format's library, and would run a program in its place.
    return (*reader->filter->support)(reader->archive) == ARCHIVE_OK ||
           FAIL(error, "%s: this system's libarchive was built without %s", reader->stream->name,
                reader->filter->name);
}

static int open_data(FilterReader *reader) {
    struct archive_entry *entry;
    int status = libarchive.archive_read_open(reader->archive, reader, NULL, supply_input, NULL);
    return status == ARCHIVE_OK ? libarchive.archive_read_next_header(reader->archive, &entry)
                                : status;
}

bool filter_reader_read(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error) {
    FilterReader *reader = stream->filter;
    reader->stream = stream;
    reader->error = error;
    bool is_first = !reader->archive;
    if (is_first && !create_archive(reader, error))
        return false;
    int status = is_first ? open_data(reader) : ARCHIVE_OK;
    la_ssize_t got = status == ARCHIVE_OK
                         ? libarchive.archive_read_data(reader->archive, block, STREAM_BLOCK_BYTES)
                     : status == ARCHIVE_EOF ? 0
                                             : -1;
    *size = got < 0 ? 0 : (uint32_t)got;
    if (got < 0 || reader->input_failed)
        return explain_failure(reader, libarchive_reason(reader->archive), error);
    if (got == STREAM_BLOCK_BYTES)
        return true;
    // The bzip2 filter stops without a word at a member whose header is damaged.
    bool is_whole =
        (uint64_t)libarchive.archive_filter_bytes(reader->archive, -1) == stream->bytes_read;
    return is_whole || explain_failure(reader, "a member's header is wrong", error);
}

void filter_reader_free(FilterReader *reader) {
    if (reader && reader->archive)
        libarchive.archive_read_free(reader->archive);
    free(reader);
}
