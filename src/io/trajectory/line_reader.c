// Splits decoded text into lines.
#include "io/trajectory/line_reader.h"

#include "core/base/text.h"
#include "core/model/input_limits.h"

// Drops the lines that have been returned, and appends the next block.
static bool refill(LineReader *reader) {
    Bytes *text = &reader->text;
    text->count -= reader->next_offset;
    if (reader->next_offset)
        memmove(text->items, text->items + reader->next_offset, text->count);
    reader->next_offset = 0;
    size_t start = text->count;
    reader->failed =
        !(reader->ahead ? read_ahead_take(reader->ahead, &reader->stream, text, &reader->error)
                        : byte_stream_read(&reader->stream, text, &reader->error)) ||
        !text_decoder_feed(&reader->decoder, text, start, reader->name, reader->line + 1,
                           &reader->error);
    reader->cut =
        reader->stream.is_truncated || (reader->stream.at_end && reader->decoder.pending.count);
    return !reader->failed;
}

bool line_reader_open(LineReader *reader, const char *path, const Progress *progress,
                      Error *error) {
    *reader =
        (LineReader){.name = text_format("%s", strcmp(path, "-") == 0 ? "standard input" : path)};
    return byte_stream_open(&reader->stream, path, reader->name, progress, error) &&
           (refill(reader) || FAIL(error, "%s", reader->error.message));
}

bool line_reader_open_bytes(LineReader *reader, const Bytes *content, const char *name,
                            const Progress *progress, Error *error) {
    *reader = (LineReader){.name = text_format("%s", name)};
    byte_stream_open_bytes(&reader->stream, content, reader->name, progress);
    return refill(reader) || FAIL(error, "%s", reader->error.message);
}

void line_reader_close(LineReader *reader) {
    read_ahead_stop(reader->ahead);
    byte_stream_close(&reader->stream);
    text_decoder_free(&reader->decoder);
    free(reader->text.items);
    free(reader->name);
    *reader = (LineReader){0};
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
