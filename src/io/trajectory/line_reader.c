// Splits decoded text into lines.
#include "io/trajectory/line_reader.h"

#include "core/model/input_limits.h"

static bool decode(LineReader *reader, size_t start) {
    reader->failed = !text_decoder_feed(&reader->decoder, &reader->text, start, reader->name,
                                        reader->line + 1, &reader->error);
    reader->cut =
        reader->stream.is_truncated ||
        (reader->stream.at_end && (reader->ends_cut_archive || reader->decoder.pending.count));
    return !reader->failed;
}

static bool read_block(LineReader *reader, Bytes *bytes) {
    reader->failed =
        !(reader->ahead ? read_ahead_take(reader->ahead, &reader->stream, bytes, &reader->error)
                        : byte_stream_read(&reader->stream, bytes, &reader->error));
    return !reader->failed;
}

// Drops the lines that have been returned, and appends the next block.
static bool refill(LineReader *reader) {
    Bytes *text = &reader->text;
    text->count -= reader->next_offset;
    if (reader->next_offset)
        memmove(text->items, text->items + reader->next_offset, text->count);
    reader->next_offset = 0;
    size_t start = text->count;
    return read_block(reader, text) && decode(reader, start);
}

void line_reader_find_damage(LineReader *reader) {
    enum { MAX_BYTES = 64 << 20 }; // so that a mistake in a large, sound file is still told quickly
    const ByteStream *stream = &reader->stream;
    if (reader->failed || !byte_stream_is_compressed(stream) || !stream->file_size)
        return;
    uint64_t end = stream->bytes_unpacked + MAX_BYTES;
    Bytes block = {0};
    while (!stream->at_end && stream->bytes_unpacked < end && read_block(reader, &block))
        block.count = 0;
    free(block.items);
}

static bool starts_with(const Bytes *block, const char *magic) {
    return block->count >= strlen(magic) && memcmp(block->items, magic, strlen(magic)) == 0;
}

bool line_reader_decode(LineReader *reader, Error *error) {
    const Bytes *start = &reader->text;
    if (starts_with(start, "\x89TPK"))
        return FAIL(error,
                    "%s: this is a keyframe file, which cannot be read from a pipe, compressed or "
                    "as a trajectory",
                    reader->name);
    if (starts_with(start, "\x80") && start->count > 2 && start->items[1] >= 2 &&
        start->items[1] <= 5)
        return FAIL(error,
                    "%s: this is a Python pickle, which topple never loads; save its arrays with "
                    "numpy.savez",
                    reader->name);
    reader->stream.is_text = !reader->holds_arrays;
    return reader->holds_arrays || decode(reader, 0) || FAIL(error, "%s", reader->error.message);
}

// Concatenated files may have a BOM at the start of any line.
static inline StringView skip_bom(StringView text) {
    return text.length && *text.at == '\xef' && sv_starts_with(text, "\xef\xbb\xbf")
               ? sv_skip(text, 3)
               : text;
}

StringView line_reader_peek(const LineReader *reader) {
    return (StringView){(char *)reader->text.items, reader->text.count};
}

bool line_reader_next(LineReader *reader, StringView *line) {
    while (!reader->failed) {
        char *start = (char *)reader->text.items + reader->next_offset;
        size_t available = reader->text.count - reader->next_offset;
        const char *end = memchr(start, '\n', available);
        size_t length = end ? (size_t)(end - start) : available;
        if (length > MAX_LINE_BYTES) {
            reader->failed = true;
            return FAIL(&reader->error, "%s:%ld: this line is longer than the limit of %d bytes",
                        reader->name, reader->line + 1, MAX_LINE_BYTES);
        }
        if (end || (available && reader->stream.at_end)) {
            *line = skip_bom((StringView){start, length});
            reader->line_offset = reader->next_offset;
            reader->next_offset += length + (end != NULL);
            reader->unterminated = !end;
            reader->line++;
            return true;
        }
        if (reader->stream.at_end || !refill(reader))
            return false;
    }
    return false;
}

bool line_reader_next_nonblank(LineReader *reader, StringView *line) {
    while (line_reader_next(reader, line)) {
        // Most lines begin and end with printable ASCII, and need no trimming.
        if (!line->length || (int8_t)line->at[0] <= ' ' ||
            (int8_t)line->at[line->length - 1] <= ' ')
            *line = sv_trim(*line);
        if (line->length)
            return true;
    }
    return false;
}

void line_reader_unread(LineReader *reader) {
    reader->next_offset = reader->line_offset;
    reader->line--;
}

bool line_reader_read_all(LineReader *reader, size_t max_bytes, Bytes *text, Error *error) {
    if (!line_reader_check_one_text(reader, error))
        return false;
    while (!reader->stream.at_end && reader->text.count <= max_bytes &&
           reader->stream.file_size <= max_bytes)
        if (!refill(reader))
            return FAIL(error, "%s", reader->error.message);
    if (reader->text.count > max_bytes || reader->stream.file_size > max_bytes)
        return FAIL(error, "%s: larger than the limit of %zu MB", reader->name, max_bytes >> 20);
    *text = reader->text;
    reader->text = (Bytes){0};
    return !reader->cut || FAIL(error, "%s: the file is cut short", reader->name);
}
