// A file is lines of text up to an empty one, a line with the size and orientation, and scanlines.
// A pixel is four bytes: red, green, blue and their exponent.
#include "io/image/hdr_file.h"

#include "core/base/text.h"

enum { PIXEL_BYTES = 4, MAX_LINE_BYTES = 256, MAX_SIDE = 32767 };

// Far beyond the sun, and low enough that sums of pixels stay within the range of floats.
#define BRIGHTEST 1e15

typedef struct {
    const uint8_t *at, *end;
} Cursor;

typedef struct {
    char sign, name; // '+' is rightward along 'X' and upward along 'Y'
    long count;
} Axis;

typedef struct {
    double gain[3];      // by which each channel was multiplied after it was measured
    Axis across, within; // from scanline to scanline, and along each
} Header;

static size_t bytes_left(const Cursor *cursor) { return (size_t)(cursor->end - cursor->at); }

// Drops trailing spaces, and the end of a long line: only comments and commands are long.
static bool take_line(Cursor *cursor, char line[MAX_LINE_BYTES], Error *error) {
    const uint8_t *end = memchr(cursor->at, '\n', bytes_left(cursor));
    if (!end)
        return FAIL(error, "the file is cut short in its header");
    size_t length = (size_t)(end - cursor->at);
    length -= length > 0 && end[-1] == '\r';
    length = length < MAX_LINE_BYTES ? length : MAX_LINE_BYTES - 1;
    while (length > 1 && strchr(" \t", cursor->at[length - 1]))
        length--;
    memcpy(line, cursor->at, length);
    line[length] = '\0';
    cursor->at = end + 1;
    return true;
}

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t"); }

// NULL if the line sets something else. Indented lines are the history of the picture's sources.
static const char *value_of(const char *line, const char *key) {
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

static bool read_setting(const char *line, Header *header, Error *error) {
    const char *format = value_of(line, "FORMAT"), *exposure = value_of(line, "EXPOSURE"),
               *correction = value_of(line, "COLORCORR");
    if (format && strcmp(format, "32-bit_rle_xyze") == 0)
        return FAIL(error, "its colours are XYZE; save it as RGBE");
    if (format && strcmp(format, "32-bit_rle_rgbe") != 0)
        return FAIL(error, "its FORMAT is not 32-bit_rle_rgbe");
    if (exposure && !multiply_gain(exposure, 1, header->gain))
        return FAIL(error, "its EXPOSURE is not a positive number");
    return !correction || multiply_gain(correction, 3, header->gain) ||
           FAIL(error, "its COLORCORR is not three positive numbers");
}

static bool take_axis(const char **text, Axis *axis) {
    const char *at = skip_spaces(*text);
    if ((at[0] != '+' && at[0] != '-') || (at[1] != 'X' && at[1] != 'Y'))
        return false;
    *axis = (Axis){at[0], at[1]};
    *text = skip_spaces(at + 2);
    return text_take_count(text, INT32_MAX, &axis->count) && axis->count > 0;
}

static bool read_size(const char *line, Header *header, Error *error) {
    if (!take_axis(&line, &header->across) || !take_axis(&line, &header->within) || *line ||
        header->across.name == header->within.name)
        return FAIL(error, "its header is not followed by a size, such as -Y 512 +X 1024");
    long lines = header->across.count, length = header->within.count;
    return (lines <= MAX_SIDE && length <= MAX_SIDE && lines * length <= MAX_PICTURE_PIXELS) ||
           FAIL(error, "%ld by %ld pixels is over the limit of %d a side and %d in all", length,
                lines, MAX_SIDE, MAX_PICTURE_PIXELS);
}

static bool read_header(Cursor *cursor, Header *header, Error *error) {
    char line[MAX_LINE_BYTES];
    *header = (Header){.gain = {1, 1, 1}};
    do {
        if (!take_line(cursor, line, error) || !read_setting(line, header, error))
            return false;
    } while (*line);
    while (!*line)
        if (!take_line(cursor, line, error))
            return false;
    return read_size(line, header, error);
}

static bool fail_short(Error *error) { return FAIL(error, "the file is cut short"); }
static bool fail_run(Error *error) { return FAIL(error, "a run of pixels does not fit in it"); }

// The newer encoding: each of the four bytes in turn, as runs of one value and stretches of any.
static bool read_channels(Cursor *cursor, uint8_t *line, size_t length, Error *error) {
    enum { RUN = 128 };
    for (size_t channel = 0; channel < PIXEL_BYTES; channel++) {
        for (size_t done = 0; done < length;) {
            if (!bytes_left(cursor))
                return fail_short(error);
            size_t code = *cursor->at++;
            bool is_run = code > RUN;
            size_t count = is_run ? code - RUN : code, stored = is_run ? 1 : count;
            if (count > length - done)
                return fail_run(error);
            if (stored > bytes_left(cursor))
                return fail_short(error);
            for (size_t i = 0; i < count; i++)
                line[PIXEL_BYTES * done++ + channel] = cursor->at[is_run ? 0 : i];
            cursor->at += stored;
        }
    }
    return true;
}

// Whole pixels. In the older encoding (1, 1, 1, n) repeats the pixel before, even from the previous
// scanline, and several such marks in a row are the digits of a count in base 256.
static bool read_pixels(Cursor *cursor, uint8_t *line, size_t length, Error *error) {
    enum { MAX_SHIFT = 16 };
    int shift = 0;
    for (size_t done = 0; done < length; cursor->at += PIXEL_BYTES) {
        if (bytes_left(cursor) < PIXEL_BYTES)
            return fail_short(error);
        const uint8_t *pixel = cursor->at;
        bool is_mark = pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        size_t count = is_mark ? (size_t)pixel[3] << shift : 1;
        if (count > length - done || (is_mark && shift == MAX_SHIFT))
            return fail_run(error);
        shift = is_mark ? shift + 8 : 0;
        if (is_mark)
            pixel = line + PIXEL_BYTES * ((done ? done : length) - 1);
        while (count-- > 0)
            memmove(line + PIXEL_BYTES * done++, pixel, PIXEL_BYTES);
    }
    return true;
}

// `line` holds the previous scanline.
static bool read_scanline(Cursor *cursor, uint8_t *line, size_t length, Error *error) {
    enum { SHORTEST_ENCODED = 8 };
    const uint8_t *start = cursor->at;
    if (bytes_left(cursor) < PIXEL_BYTES || start[0] != 2 || start[1] != 2 || start[2] >= 128)
        return read_pixels(cursor, line, length, error);
    if ((size_t)(start[2] << 8 | start[3]) != length)
        return length < SHORTEST_ENCODED ? read_pixels(cursor, line, length, error)
                                         : FAIL(error, "its length is not the picture's");
    cursor->at += PIXEL_BYTES;
    return read_channels(cursor, line, length, error);
}

// How far step `index` along the axis lies from the top left corner, in pixels of memory.
static long offset_along(Axis axis, long index, long width) {
    bool is_forward = (axis.name == 'X') == (axis.sign == '+');
    return (is_forward ? index : axis.count - 1 - index) * (axis.name == 'X' ? 1 : width);
}

static void store_scanline(const uint8_t *line, long index, const Header *header,
                           Picture *picture) {
    enum { BIAS = 128 + 8 }; // the exponent's own, and the bits of a value
    Float3 *start = picture->pixels + offset_along(header->across, index, picture->width);
    for (long i = 0; i < header->within.count; i++, line += PIXEL_BYTES) {
        double unit = line[3] ? ldexp(1, line[3] - BIAS) : 0;
        Vec3 light = {line[0] * unit / header->gain[0], line[1] * unit / header->gain[1],
                      line[2] * unit / header->gain[2]};
        start[offset_along(header->within, i, picture->width)] =
            float3_from(vec3_min(light, vec3_all(BRIGHTEST)));
    }
}

// With no picture, only checks them.
static bool read_scanlines(Cursor cursor, const Header *header, Picture *picture, Error *error) {
    size_t length = (size_t)header->within.count;
    uint8_t *line = memory_new(length, PIXEL_BYTES);
    bool ok = true;
    for (long index = 0; ok && index < header->across.count; index++) {
        ok = read_scanline(&cursor, line, length, error) ||
             FAIL_WITHIN(error, "scanline %ld of %ld: ", index + 1, header->across.count);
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

bool hdr_decode(const Bytes *content, Picture *picture, Error *error) {
    Cursor cursor = {content->items, content->items + content->count};
    Header header;
    // A first reading, so that a damaged size takes no memory.
    if (!read_header(&cursor, &header, error) || !read_scanlines(cursor, &header, NULL, error))
        return false;
    bool has_rows = header.within.name == 'X';
    picture->width = (int)(has_rows ? header.within : header.across).count;
    picture->height = (int)(has_rows ? header.across : header.within).count;
    picture->pixels = memory_new((size_t)picture->width * (size_t)picture->height, sizeof(Float3));
    return read_scanlines(cursor, &header, picture, error);
}
