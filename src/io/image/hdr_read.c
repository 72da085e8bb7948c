// A file is header lines up to an empty one, a resolution line that also gives the orientation, and
// scanlines. A pixel is four bytes: red, green, blue and their shared exponent.
#include "io/image/hdr_file.h"

#include "core/base/text.h"

enum { PIXEL_BYTES = 4, MAX_HEADER_LINE = 256, MAX_SIDE = 32767 };

typedef struct {
    const uint8_t *at, *end;
} HdrCursor;

typedef struct {
    char sign, name; // '+' is rightward along 'X' and upward along 'Y'
    long count;
} HdrAxis;

typedef struct {
    double gain[3];       // by which each channel was multiplied after it was measured
    HdrAxis major, minor; // from scanline to scanline, and along each
} HdrHeader;

static size_t bytes_left(const HdrCursor *cursor) { return (size_t)(cursor->end - cursor->at); }

// Drops trailing spaces, and the end of a long line: only comments and commands are long.
static bool read_line(HdrCursor *cursor, char line[MAX_HEADER_LINE], Error *error) {
    const uint8_t *end = memchr(cursor->at, '\n', bytes_left(cursor));
    if (!end)
        return FAIL(error, "the file is cut short in its header");
    size_t length = (size_t)(end - cursor->at);
    length -= length > 0 && end[-1] == '\r';
    length = length < MAX_HEADER_LINE ? length : MAX_HEADER_LINE - 1;
    while (length > 1 && strchr(" \t", cursor->at[length - 1]))
        length--;
    memcpy(line, cursor->at, length);
    line[length] = '\0';
    cursor->at = end + 1;
    return true;
}

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t"); }

// NULL if the line sets something else. Indented lines are the history of the picture's sources.
static const char *variable_value(const char *line, const char *key) {
    size_t length = strlen(key);
    if (strncmp(line, key, length) != 0)
        return NULL;
    line = skip_spaces(line + length);
    return *line == '=' ? skip_spaces(line + 1) : NULL;
}

// One number stands for all three channels.
static bool multiply_gain(const char *text, int numbers, double gain[3]) {
    double factor = 1;
    for (int channel = 0; channel < 3; channel++) {
        if (channel < numbers) {
            char *end;
            factor = strtod(text, &end);
            if (end == text)
                return false;
            text = end;
        }
        gain[channel] *= factor == 0 ? 1 : factor; // some programs write 0 for unknown
        if (!(gain[channel] > 1e-100 && gain[channel] < 1e100))
            return false;
    }
    return !*text;
}

static bool parse_variable(const char *line, HdrHeader *header, Error *error) {
    const char *format = variable_value(line, "FORMAT"),
               *exposure = variable_value(line, "EXPOSURE"),
               *correction = variable_value(line, "COLORCORR");
    if (format && strcmp(format, "32-bit_rle_xyze") == 0)
        return FAIL(error, "its colours are XYZE; save it as RGBE");
    if (format && strcmp(format, "32-bit_rle_rgbe") != 0)
        return FAIL(error, "its FORMAT is not 32-bit_rle_rgbe");
    if (exposure && !multiply_gain(exposure, 1, header->gain))
        return FAIL(error, "its EXPOSURE is not a positive number");
    return !correction || multiply_gain(correction, 3, header->gain) ||
           FAIL(error, "its COLORCORR is not three positive numbers");
}

static bool parse_axis(const char **text, HdrAxis *axis) {
    const char *at = skip_spaces(*text);
    if ((at[0] != '+' && at[0] != '-') || (at[1] != 'X' && at[1] != 'Y'))
        return false;
    *axis = (HdrAxis){at[0], at[1]};
    *text = skip_spaces(at + 2);
    return text_parse_count(text, INT32_MAX, &axis->count) && axis->count > 0;
}

static bool read_size(const char *line, HdrHeader *header, Error *error) {
    if (!parse_axis(&line, &header->major) || !parse_axis(&line, &header->minor) || *line ||
        header->major.name == header->minor.name)
        return FAIL(error, "its header is not followed by a size, such as -Y 512 +X 1024");
    long lines = header->major.count, length = header->minor.count;
    return (lines <= MAX_SIDE && length <= MAX_SIDE && lines * length <= MAX_TEXTURE_PIXELS) ||
           FAIL(error, "%ld by %ld pixels is over the limit of %d a side and %d in all", length,
                lines, MAX_SIDE, MAX_TEXTURE_PIXELS);
}

static bool read_header(HdrCursor *cursor, HdrHeader *header, Error *error) {
    char line[MAX_HEADER_LINE];
    *header = (HdrHeader){.gain = {1, 1, 1}};
    do {
        if (!read_line(cursor, line, error) || !parse_variable(line, header, error))
            return false;
    } while (*line);
    while (!*line)
        if (!read_line(cursor, line, error))
            return false;
    return read_size(line, header, error);
}

static bool fail_truncated(Error *error) { return FAIL(error, "the file is cut short"); }
static bool fail_run(Error *error) { return FAIL(error, "a run of pixels does not fit in it"); }

// Adaptive run-length encoding: each of the four bytes in turn, as runs and literal spans.
static bool read_adaptive_rle(HdrCursor *cursor, uint8_t *line, size_t length, Error *error) {
    enum { RUN = 128 };
    for (size_t channel = 0; channel < PIXEL_BYTES; channel++) {
        for (size_t done = 0; done < length;) {
            if (!bytes_left(cursor))
                return fail_truncated(error);
            size_t code = *cursor->at++;
            bool is_run = code > RUN;
            size_t count = is_run ? code - RUN : code, stored = is_run ? 1 : count;
            if (count > length - done)
                return fail_run(error);
            if (stored > bytes_left(cursor))
                return fail_truncated(error);
            for (size_t i = 0; i < count; i++)
                line[PIXEL_BYTES * done++ + channel] = cursor->at[is_run ? 0 : i];
            cursor->at += stored;
        }
    }
    return true;
}

// Flat pixels, or the old run-length encoding, in which (1, 1, 1, n) repeats the pixel before, even
// from the previous scanline, and several such markers in a row are the digits of a count in base
// 256.
static bool read_old_rle(HdrCursor *cursor, uint8_t *line, size_t length, Error *error) {
    enum { MAX_SHIFT = 16 };
    int shift = 0;
    for (size_t done = 0; done < length; cursor->at += PIXEL_BYTES) {
        if (bytes_left(cursor) < PIXEL_BYTES)
            return fail_truncated(error);
        const uint8_t *pixel = cursor->at;
        bool is_repeat = pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        size_t count = is_repeat ? (size_t)pixel[3] << shift : 1;
        if (count > length - done || (is_repeat && shift == MAX_SHIFT))
            return fail_run(error);
        shift = is_repeat ? shift + 8 : 0;
        if (is_repeat)
            pixel = line + PIXEL_BYTES * ((done ? done : length) - 1);
        while (count-- > 0)
            memmove(line + PIXEL_BYTES * done++, pixel, PIXEL_BYTES);
    }
    return true;
}

// `line` holds the previous scanline.
static bool read_scanline(HdrCursor *cursor, uint8_t *line, size_t length, Error *error) {
    enum { MIN_RLE_LENGTH = 8 };
    const uint8_t *start = cursor->at;
    if (bytes_left(cursor) < PIXEL_BYTES || start[0] != 2 || start[1] != 2 || start[2] >= 128)
        return read_old_rle(cursor, line, length, error);
    if ((size_t)(start[2] << 8 | start[3]) != length)
        return length < MIN_RLE_LENGTH ? read_old_rle(cursor, line, length, error)
                                       : FAIL(error, "its length is not the picture's");
    cursor->at += PIXEL_BYTES;
    return read_adaptive_rle(cursor, line, length, error);
}

// The pixel offset of step `index` along the axis from the top left corner.
static long offset_along(HdrAxis axis, long index, long width) {
    bool is_forward = (axis.name == 'X') == (axis.sign == '+');
    return (is_forward ? index : axis.count - 1 - index) * (axis.name == 'X' ? 1 : width);
}

static void store_scanline(const uint8_t *line, long index, const HdrHeader *header,
                           LinearImage *picture) {
    enum { BIAS = 128 + 8 }; // the exponent's own, and the bits of a value
    Float3 *start = picture->pixels + offset_along(header->major, index, picture->width);
    for (long i = 0; i < header->minor.count; i++, line += PIXEL_BYTES) {
        double scale = line[3] ? ldexp(1, line[3] - BIAS) : 0;
        Vec3 radiance = {line[0] * scale / header->gain[0], line[1] * scale / header->gain[1],
                         line[2] * scale / header->gain[2]};
        start[offset_along(header->minor, i, picture->width)] =
            float3_from(vec3_min(radiance, vec3_splat(MAX_RADIANCE)));
    }
}

// If `picture` is NULL, only validates them.
static bool read_scanlines(HdrCursor cursor, const HdrHeader *header, LinearImage *picture,
                           Error *error) {
    size_t length = (size_t)header->minor.count;
    uint8_t *line = memory_new(length, PIXEL_BYTES);
    bool ok = true;
    for (long index = 0; ok && index < header->major.count; index++) {
        ok = read_scanline(&cursor, line, length, error) ||
             FAIL_PREFIXED(error, "scanline %ld of %ld: ", index + 1, header->major.count);
        if (ok && picture)
            store_scanline(line, index, header, picture);
    }
    free(line);
    return ok;
}

bool hdr_has_signature(const Bytes *content) {
    // Then comes RADIANCE, RGBE or the name of another program.
    return content->count >= 2 && memcmp(content->items, "#?", 2) == 0;
}

static LinearImage empty_picture(const HdrHeader *header) {
    bool has_rows = header->minor.name == 'X';
    return (LinearImage){(int)(has_rows ? header->minor : header->major).count,
                         (int)(has_rows ? header->major : header->minor).count};
}

bool hdr_read_size(const Bytes *content, LinearImage *picture, Error *error) {
    HdrHeader header;
    if (!read_header(&(HdrCursor){content->items, content->items + content->count}, &header, error))
        return false;
    *picture = empty_picture(&header);
    return true;
}

bool hdr_decode(const Bytes *content, LinearImage *picture, Error *error) {
    HdrCursor cursor = {content->items, content->items + content->count};
    HdrHeader header;
    // A validating pass first, so that a damaged size allocates no memory.
    if (!read_header(&cursor, &header, error) || !read_scanlines(cursor, &header, NULL, error))
        return false;
    *picture = empty_picture(&header);
    picture->pixels = memory_new((size_t)picture->width * (size_t)picture->height, sizeof(Float3));
    return read_scanlines(cursor, &header, picture, error);
}
