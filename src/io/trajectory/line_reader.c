#include "io/trajectory/line_reader.h"

#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "core/model/trajectory.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16, MEGABYTE = 1 << 20, GZIP_WINDOW = 16 + MAX_WBITS };

// From the file's bytes to UTF-8 with "\n" line ends.
typedef struct Decoder {
    int descriptor;
    uint64_t size, read, unpacked; // bytes; the size is 0 for a pipe
    bool at_end, is_gzip, in_member, is_wide, after_return;
    z_stream gzip; // its input is the unused part of `raw`, in a plain file too
    iconv_t converter;
    Bytes wide; // yet to be converted
    uint8_t raw[BLOCK_BYTES];
} Decoder;

static bool read_raw(LineReader *reader) {
    Decoder *decoder = reader->decoder;
    size_t held = 0;
    for (ssize_t got = 1; got && held < BLOCK_BYTES; held += (size_t)got) {
        got = read(decoder->descriptor, decoder->raw + held, BLOCK_BYTES - held);
        if (got < 0)
            return FAIL(&reader->error, "%s: cannot read: %s", reader->name, strerror(errno));
    }
    decoder->read += held;
    decoder->gzip.next_in = decoder->raw;
    decoder->gzip.avail_in = (uInt)held;
    long done = (long)(decoder->read / MEGABYTE), total = (long)(decoder->size / MEGABYTE);
    return !done || progress_update(reader->progress, "reading MB", done,
                                    decoder->size ? total + 1 : 0, &reader->error);
}

static bool inflate_some(LineReader *reader, Bytes *bytes) {
    Decoder *decoder = reader->decoder;
    z_stream *gzip = &decoder->gzip;
    if (!decoder->in_member && gzip->avail_in && !*gzip->next_in) { // padding, as from a tape
        gzip->next_in++;
        gzip->avail_in--;
        return true;
    }
    ARRAY_RESERVE(*bytes, bytes->count + BLOCK_BYTES);
    gzip->next_out = bytes->items + bytes->count;
    gzip->avail_out = BLOCK_BYTES;
    int status = inflate(gzip, Z_NO_FLUSH);
    bytes->count += BLOCK_BYTES - gzip->avail_out;
    decoder->unpacked += BLOCK_BYTES - gzip->avail_out;
    decoder->in_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(gzip);
    else if (status != Z_OK && status != Z_BUF_ERROR)
        return FAIL(&reader->error, "%s: its gzip data is damaged: %s", reader->name,
                    gzip->msg ? gzip->msg : "it cannot be unpacked");
    return decoder->unpacked <= UNPACKED_BYTES_ALLOWED + MAX_EXPANSION * decoder->read ||
           FAIL(&reader->error,
                "%s: its decompressed size passes the limit of %d MB plus %d times its own; if it "
                "is a real run, unpack it first",
                reader->name, UNPACKED_BYTES_ALLOWED / MEGABYTE, MAX_EXPANSION);
}

// Appends at least a byte, unless the file has ended.
static bool read_bytes(LineReader *reader, Bytes *bytes) {
    Decoder *decoder = reader->decoder;
    z_stream *gzip = &decoder->gzip;
    for (size_t before = bytes->count; bytes->count == before && !decoder->at_end;) {
        if (!gzip->avail_in && !read_raw(reader))
            return false;
        bool is_dry = !gzip->avail_in;
        if (!decoder->is_gzip) {
            bytes_append(bytes, gzip->next_in, gzip->avail_in);
            gzip->avail_in = 0;
        } else if ((!is_dry || decoder->in_member) && !inflate_some(reader, bytes)) {
            return false;
        }
        decoder->at_end = is_dry && bytes->count == before;
    }
    reader->cut |= decoder->at_end && decoder->in_member;
    return true;
}

static bool convert_wide(LineReader *reader) {
    Bytes *wide = &reader->decoder->wide, *text = &reader->text;
    ARRAY_RESERVE(*text, text->count + 2 * wide->count);
    char *from = (char *)wide->items, *to = (char *)text->items + text->count;
    size_t room = text->capacity - text->count;
    if (iconv(reader->decoder->converter, &from, &wide->count, &to, &room) == (size_t)-1 &&
        errno != EINVAL)
        return FAIL(&reader->error, "%s: not a text file in UTF-8 or UTF-16", reader->name);
    text->count = text->capacity - room;
    memmove(wide->items, from, wide->count);
    reader->cut |= reader->decoder->at_end && wide->count;
    return true;
}

// Works on the text from `start` on, which is new.
static bool tidy(LineReader *reader, size_t start) {
    Decoder *decoder = reader->decoder;
    uint8_t *text = reader->text.items;
    size_t end = reader->text.count;
    if (decoder->after_return || memchr(text + start, '\r', end - start)) {
        reader->text.count = start;
        for (size_t i = start; i < end; i++) {
            bool repeats = decoder->after_return && text[i] == '\n';
            decoder->after_return = text[i] == '\r';
            if (!repeats)
                text[reader->text.count++] = decoder->after_return ? '\n' : text[i];
        }
    }
    const uint8_t *zero = memchr(text + start, 0, reader->text.count - start);
    long line = reader->line + 1;
    for (const uint8_t *at = text + reader->taken; zero && at < zero; at++)
        line += *at == '\n';
    return !zero || FAIL(&reader->error,
                         "%s:%ld: a zero byte: this is binary or damaged, and not a text file",
                         reader->name, line);
}

static bool fill(LineReader *reader) {
    Decoder *decoder = reader->decoder;
    Bytes *text = &reader->text;
    text->count -= reader->taken;
    if (reader->taken)
        memmove(text->items, text->items + reader->taken, text->count);
    reader->taken = 0;
    size_t start = text->count;
    reader->failed = !(decoder->is_wide ? read_bytes(reader, &decoder->wide) && convert_wide(reader)
                                        : read_bytes(reader, text)) ||
                     !tidy(reader, start);
    return !reader->failed;
}

static bool check_packing(LineReader *reader) {
    static const struct {
        const char *signature, *advice;
    } others[] = {
        {"\x28\xb5\x2f\xfd", "packed with zstd; pipe it in: zstdcat FILE | topple COMMAND -"},
        {"\xfd\x37zXZ", "packed with xz; pipe it in: xzcat FILE | topple COMMAND -"},
        {"BZh91AY", "packed with bzip2; pipe it in: bzcat FILE | topple COMMAND -"},
        {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save it as CSV"},
        {"\x89TPK", "a keyframe file, which cannot be read from a pipe or as a trajectory"},
    };
    Decoder *decoder = reader->decoder;
    StringView start = {(char *)decoder->raw, decoder->gzip.avail_in};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (sv_starts_with(start, others[i].signature))
            return FAIL(&reader->error, "%s: this is %s", reader->name, others[i].advice);
    decoder->is_gzip = sv_starts_with(start, "\x1f\x8b");
    if (decoder->is_gzip && inflateInit2(&decoder->gzip, GZIP_WINDOW) != Z_OK)
        memory_require(NULL);
    return true;
}

static bool read_start(LineReader *reader) {
    Decoder *decoder = reader->decoder;
    Bytes *text = &reader->text;
    ARRAY_RESERVE(*text, 1);
    if (!read_raw(reader) || !check_packing(reader))
        return false;
    while (text->count < BLOCK_BYTES && !decoder->at_end)
        if (!read_bytes(reader, text))
            return false;
    const char *encoding = text_wide_encoding(text->items, text->count);
    if (encoding) {
        decoder->converter = iconv_open("UTF-8", encoding);
        decoder->is_wide = (intptr_t)decoder->converter != -1;
    }
    if (decoder->is_wide) {
        decoder->wide = *text;
        *text = (Bytes){0};
    }
    return (!decoder->is_wide || convert_wide(reader)) && tidy(reader, 0);
}

bool line_reader_open(LineReader *reader, const char *path, const Progress *progress,
                      Error *error) {
    bool is_standard = strcmp(path, "-") == 0;
    *reader = (LineReader){.name = text_format("%s", is_standard ? "standard input" : path),
                           .progress = progress};
    int descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "%s: cannot open: %s", reader->name, strerror(errno));
    struct stat status = {0};
    fstat(descriptor, &status);
    reader->decoder = memory_new(1, sizeof(Decoder));
    reader->decoder->descriptor = descriptor;
    reader->decoder->size = (uint64_t)status.st_size;
    return read_start(reader) || FAIL(error, "%s", reader->error.message);
}

void line_reader_close(LineReader *reader) {
    Decoder *decoder = reader->decoder;
    if (decoder) {
        close(decoder->descriptor);
        if (decoder->is_gzip)
            inflateEnd(&decoder->gzip);
        if (decoder->is_wide)
            iconv_close(decoder->converter);
        free(decoder->wide.items);
    }
    free(decoder);
    free(reader->text.items);
    free(reader->name);
    *reader = (LineReader){0};
}

// Files that were joined may have a mark at the start of any line.
static inline StringView without_mark(StringView text) {
    return text.length && *text.at == '\xef' && sv_starts_with(text, "\xef\xbb\xbf")
               ? sv_skip(text, 3)
               : text;
}

StringView line_reader_peek(const LineReader *reader) {
    return without_mark((StringView){(char *)reader->text.items, reader->text.count});
}

bool line_reader_next(LineReader *reader, StringView *line) {
    while (!reader->failed) {
        char *start = (char *)reader->text.items + reader->taken;
        size_t held = reader->text.count - reader->taken;
        const char *end = memchr(start, '\n', held);
        size_t length = end ? (size_t)(end - start) : held;
        if (length > MAX_LINE_BYTES) {
            reader->failed = true;
            return FAIL(&reader->error, "%s:%ld: this line is longer than the limit of %d bytes",
                        reader->name, reader->line + 1, MAX_LINE_BYTES);
        }
        if (end || (held && reader->decoder->at_end)) {
            *line = without_mark((StringView){start, length});
            reader->latest = reader->taken;
            reader->taken += length + (end != NULL);
            reader->unterminated = !end;
            reader->line++;
            return true;
        }
        if (reader->decoder->at_end || !fill(reader))
            return false;
    }
    return false;
}

bool line_reader_next_filled(LineReader *reader, StringView *line) {
    while (line_reader_next(reader, line)) {
        // Most lines begin and end with printing ASCII, and need no trimming.
        if (!line->length || (int8_t)line->at[0] <= ' ' ||
            (int8_t)line->at[line->length - 1] <= ' ')
            *line = sv_trim(*line);
        if (line->length)
            return true;
    }
    return false;
}

void line_reader_put_back(LineReader *reader) {
    reader->taken = reader->latest;
    reader->line--;
}

bool line_reader_take_all(LineReader *reader, size_t most_bytes, Bytes *text, Error *error) {
    while (!reader->decoder->at_end && reader->text.count <= most_bytes &&
           reader->decoder->size <= most_bytes)
        if (!fill(reader))
            return FAIL(error, "%s", reader->error.message);
    if (reader->text.count > most_bytes || reader->decoder->size > most_bytes)
        return FAIL(error, "%s: larger than the limit of %zu MB", reader->name, most_bytes >> 20);
    *text = reader->text;
    reader->text = (Bytes){0};
    return !reader->cut || FAIL(error, "%s: the file is cut short", reader->name);
}
