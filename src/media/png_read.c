#include "media/png_file.h"

#include "media/png_common.h"
#include "model/input_limits.h"

#include <errno.h>
#include <string.h>

static void read_bytes(png_structp png, png_bytep data, size_t size) {
    FILE *file = png_get_io_ptr(png);
    if (fread(data, 1, size, file) != size)
        png_error(png, ferror(file)       ? strerror(errno)
                       : ftell(file) == 0 ? "the file is empty"
                                          : "the file is cut short");
}

static PngNotes find_notes(png_structp png, png_infop info) {
    PngNotes notes = {0};
    png_textp texts = NULL;
    int count = png_get_text(png, info, &texts, NULL);
    for (int i = 0; i < count; i++)
        if (strcmp(texts[i].key, PNG_RATE_KEYWORD) == 0 && !rate_parse(texts[i].text, &notes.rate))
            png_error(png, "its stored frame rate is not valid");
    return notes;
}

static void read_image(png_structp png, png_infop info, bool with_pixels, Image *image,
                       PngNotes *notes) {
    png_read_info(png, info);
    png_uint_32 width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (width > MOST_IMAGE_SIDE || height > MOST_IMAGE_SIDE)
        png_error(png, "it is wider or taller than the limit");
    *notes = find_notes(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->width = (int)width;
    image->height = (int)height;
    if (!with_pixels)
        return;
    image_reshape(image, image->width, image->height, png_get_channels(png, info));
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < image->height; y++)
            png_read_row(png, image_row(image, y), NULL);
    png_read_end(png, NULL);
}

// Kept apart, and out of line, so that no local variable changes after the setjmp.
__attribute__((noinline)) static bool try_read(png_structp png, png_infop info, bool with_pixels,
                                               Image *image, PngNotes *notes) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    read_image(png, info, with_pixels, image, notes);
    return true;
}

static bool read_file(const char *path, bool with_pixels, Image *image, PngNotes *notes,
                      Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, "%s: cannot open: %s", path, strerror(errno));
    png_structp png = memory_require(
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, png_fail, png_ignore_warning));
    png_infop info = memory_require(png_create_info_struct(png));
    png_set_read_fn(png, file, read_bytes);
    // By default a damaged text chunk is dropped, which would lose the frame rate unseen.
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    bool ok = try_read(png, info, with_pixels, image, notes);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return ok || FAIL_WITHIN(error, "%s: damaged or unreadable PNG: ", path);
}

bool png_file_read(const char *path, Image *image, PngNotes *notes, Error *error) {
    return read_file(path, true, image, notes, error);
}

bool png_file_peek(const char *path, Image *image, PngNotes *notes, Error *error) {
    return read_file(path, false, image, notes, error);
}
