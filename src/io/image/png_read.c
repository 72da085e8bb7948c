#include "io/image/png_file.h"

#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "io/image/png_common.h"

#include <errno.h>
#include <string.h>

static void read_bytes(png_structp png, png_bytep data, size_t size) {
    FILE *file = png_get_io_ptr(png);
    if (fread(data, 1, size, file) != size)
        png_error(png, ferror(file)       ? strerror(errno)
                       : ftell(file) == 0 ? "the file is empty"
                                          : "the file is cut short");
}

static PngNotes find_notes(png_structp png, png_infop info, Bytes *settings) {
    PngNotes notes = {0};
    png_textp texts = NULL;
    int count = png_get_text(png, info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        if (strcmp(texts[i].key, PNG_RATE_KEYWORD) == 0 && !rate_parse(texts[i].text, &notes.rate))
            png_error(png, "its stored frame rate is not valid");
        if (strcmp(texts[i].key, PNG_STAMP_KEYWORD) == 0)
            notes.stamp = png_stamp_from_text(texts[i].text);
        if (strcmp(texts[i].key, PNG_SETTINGS_KEYWORD) == 0 && settings)
            text_append(settings, "%s", texts[i].text);
    }
    return notes;
}

typedef struct {
    size_t file_bytes;  // SIZE_MAX if unknown
    size_t most_pixels; // 0 to read only the header
    Image *image;
    PngNotes *notes; // NULL if not wanted
    bool any_shape;  // only the count of pixels is limited
    Bytes *settings; // NULL if not wanted
} Reading;

static void fail_size(png_structp png, size_t width, size_t height, size_t limit,
                      const char *what) {
    char message[100];
    snprintf(message, sizeof message, "%zu by %zu pixels is over the limit of %zu %s", width,
             height, limit, what);
    png_error(png, message);
}

// Before any memory is taken for the pixels.
static void check_size(png_structp png, png_infop info, const Reading *reading) {
    enum { BEST_DEFLATE_RATIO = 1032 };
    size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!reading->any_shape && (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE))
        fail_size(png, width, height, MAX_IMAGE_SIDE, "a side");
    if (!reading->most_pixels)
        return;
    if (width * height > reading->most_pixels)
        fail_size(png, width, height, reading->most_pixels, "in all");
    if (png_get_rowbytes(png, info) * height / BEST_DEFLATE_RATIO > reading->file_bytes)
        png_error(png, "the file is cut short: it is too small for so many pixels");
}

static void read_image(png_structp png, png_infop info, const Reading *reading) {
    Image *image = reading->image;
    png_read_info(png, info);
    check_size(png, info, reading);
    if (reading->notes)
        *reading->notes = find_notes(png, info, reading->settings);
    png_set_expand(png);
    png_set_swap(png);
    png_set_gray_to_rgb(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->width = (int)png_get_image_width(png, info);
    image->height = (int)png_get_image_height(png, info);
    if (!reading->most_pixels)
        return;
    image->deep = png_get_bit_depth(png, info) == 16;
    image_reshape(image, image->width, image->height, png_get_channels(png, info));
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < image->height; y++)
            png_read_row(png, image_row(image, y), NULL);
    png_read_end(png, NULL);
}

// Kept apart, and out of line, so that no local variable changes after the setjmp.
__attribute__((noinline)) static bool try_read(png_structp png, png_infop info,
                                               const Reading *reading) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    read_image(png, info, reading);
    return true;
}

// Closes the file.
static bool read_stream(FILE *file, const Reading *reading, Error *error) {
    png_structp png = memory_require(
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, png_fail, png_ignore_warning));
    png_infop info = memory_require(png_create_info_struct(png));
    png_set_read_fn(png, file, read_bytes);
    // By default a damaged text chunk is dropped, which would lose the frame rate unseen.
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    // Otherwise libpng takes as much memory as a damaged length in one of these asks for.
    static const png_byte unused[] = "iCCP\0sPLT\0pCAL\0sCAL\0eXIf\0tEXt\0zTXt\0iTXt";
    enum { NAME_BYTES = 5, TEXT_CHUNKS = 3 };
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, unused,
                                (int)sizeof unused / NAME_BYTES -
                                    (reading->notes ? TEXT_CHUNKS : 0));
    bool ok = try_read(png, info, reading);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return ok || FAIL_WITHIN(error, "damaged or unreadable PNG: ");
}

static bool read_file(const char *path, const Reading *reading, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, "%s: cannot open: %s", path, strerror(errno));
    return read_stream(file, reading, error) || FAIL_WITHIN(error, "%s: ", path);
}

bool png_file_read(const char *path, Image *image, PngNotes *notes, Error *error) {
    return read_file(path, &(Reading){SIZE_MAX, SIZE_MAX, image, notes}, error);
}

bool png_file_peek(const char *path, Image *image, PngNotes *notes, Error *error) {
    return read_file(path, &(Reading){SIZE_MAX, 0, image, notes}, error);
}

bool png_file_read_settings(const char *path, Bytes *settings, Error *error) {
    text_append(settings, "%s", "");
    Image size = {0};
    PngNotes notes;
    return read_file(path, &(Reading){SIZE_MAX, 0, &size, &notes, .settings = settings}, error);
}

bool png_has_signature(const Bytes *content) {
    enum { TELLING_BYTES = 4 }; // damage to the rest gets a better message from libpng
    return content->count >= TELLING_BYTES && png_sig_cmp(content->items, 0, TELLING_BYTES) == 0;
}

static bool read_memory(const Bytes *content, const Reading *reading, Error *error) {
    return read_stream(memory_require(fmemopen(content->items, content->count, "rb")), reading,
                       error);
}

bool png_peek(const Bytes *content, Image *image, PngNotes *notes, Error *error) {
    return read_memory(content, &(Reading){content->count, 0, image, notes}, error);
}

bool png_decode(const Bytes *content, size_t most_pixels, Image *image, Error *error) {
    return read_memory(content, &(Reading){content->count, most_pixels, image}, error);
}

bool png_decode_any_shape(const Bytes *content, Image *image, Error *error) {
    size_t most_pixels = (size_t)MAX_IMAGE_SIDE * MAX_IMAGE_SIDE;
    return read_memory(content, &(Reading){content->count, most_pixels, image, NULL, true}, error);
}
