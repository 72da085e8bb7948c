// PNG decoding and metadata, through libpng.
#include "io/image/png_file.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "io/image/png_common.h"

#include <errno.h>
#include <string.h>

// The largest image, in 16-bit RGBA that does not compress, takes two thirds of this.
#define MAX_FILE_BYTES ((size_t)3 << 30)

typedef struct {
    Image *image;
    size_t max_pixels;     // 0 to read only the header
    bool any_shape;        // only the pixel count is limited, not the sides
    size_t file_bytes;     // 0 if unknown
    const PngStamp *widen; // if not NULL, restores an alpha channel or 16 bits that it had
    PngMetadata *metadata; // if not NULL, text chunks are read
    Bytes *settings;       // NULL if not wanted
} ReadRequest;

static void read_bytes(png_structp png, png_bytep data, size_t size) {
    FILE *file = png_get_io_ptr(png);
    if (fread(data, 1, size, file) != size)
        png_error(png, ferror(file)       ? strerror(errno)
                       : ftell(file) == 0 ? "the file is empty"
                                          : "the file is cut short");
}

static void parse_text(png_structp png, png_infop info, const ReadRequest *request) {
    png_textp texts = NULL;
    int count = png_get_text(png, info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        if (strcmp(texts[i].key, PNG_STAMP_KEYWORD) == 0)
            request->metadata->stamp = png_stamp_from_text(texts[i].text);
        if (strcmp(texts[i].key, PNG_RATE_KEYWORD) == 0 &&
            !rate_parse(texts[i].text, &request->metadata->rate))
            png_error(png, "its stored frame rate is not valid");
        if (strcmp(texts[i].key, PNG_SETTINGS_KEYWORD) == 0)
            text_append(request->settings, "%s", texts[i].text);
    }
}

static void fail_size(png_structp png, size_t width, size_t height, size_t limit,
                      const char *what) {
    char message[100];
    snprintf(message, sizeof message, "%zu by %zu pixels is over the limit of %zu %s", width,
             height, limit, what);
    png_error(png, message);
}

// Before any memory is allocated for the pixels.
static void check_size(png_structp png, png_infop info, const ReadRequest *request) {
    enum { MAX_DEFLATE_RATIO = 1032 };
    size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!request->any_shape && (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE))
        fail_size(png, width, height, MAX_IMAGE_SIDE, "a side");
    if (!request->max_pixels)
        return;
    if (width * height > request->max_pixels)
        fail_size(png, width, height, request->max_pixels, "in all");
    if (request->file_bytes &&
        png_get_rowbytes(png, info) * height / MAX_DEFLATE_RATIO > request->file_bytes)
        png_error(png, "the file is cut short: it is too small for so many pixels");
}

static void read_image(png_structp png, png_infop info, const ReadRequest *request) {
    Image *image = request->image;
    png_read_info(png, info);
    check_size(png, info, request);
    if (request->metadata)
        parse_text(png, info, request);
    image->width = (int)png_get_image_width(png, info);
    image->height = (int)png_get_image_height(png, info);
    if (!request->max_pixels)
        return;
    png_set_expand(png);
    png_set_swap(png);
    png_set_gray_to_rgb(png);
    if (request->widen && request->widen->bits == 16)
        png_set_expand_16(png);
    if (request->widen && request->widen->channels == 4)
        png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->is_16bit = png_get_bit_depth(png, info) == 16;
    image_reshape(image, image->width, image->height, png_get_channels(png, info));
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < image->height; y++)
            png_read_row(png, image_row(image, y), NULL);
    png_read_end(png, NULL);
}

// Kept apart, and out of line, so that no local variable changes after the setjmp.
__attribute__((noinline)) static bool try_read(png_structp png, png_infop info,
                                               const ReadRequest *request) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    read_image(png, info, request);
    return true;
}

static bool read_stream(FILE *file, const ReadRequest *request, Error *error) {
    png_structp png = memory_require(
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, png_fail, png_ignore_warning));
    png_infop info = memory_require(png_create_info_struct(png));
    png_set_read_fn(png, file, read_bytes);
    // By default a damaged text chunk is dropped, which would silently lose the frame rate.
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    // Otherwise libpng allocates whatever a damaged length in one of these asks for.
    static const png_byte unused[] = "iCCP\0sPLT\0pCAL\0sCAL\0eXIf\0tEXt\0zTXt\0iTXt";
    enum { NAME_BYTES = 5, TEXT_CHUNKS = 3 };
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, unused,
                                (int)sizeof unused / NAME_BYTES -
                                    (request->metadata ? TEXT_CHUNKS : 0));
    bool ok = try_read(png, info, request);
    png_destroy_read_struct(&png, &info, NULL);
    return ok || FAIL_PREFIXED(error, "damaged or unreadable PNG: ");
}

static bool read_memory(const Bytes *content, ReadRequest request, Error *error) {
    FILE *file = memory_require(fmemopen(content->items, content->count, "rb"));
    request.file_bytes = content->count;
    bool ok = read_stream(file, &request, error);
    fclose(file);
    return ok;
}

// Copies the text chunks into the header of an image of one pixel, for libpng to parse and inflate.
static bool read_metadata(const Bytes *content, PngMetadata *metadata, Bytes *settings,
                          Error *error) {
    static const char start[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\b\0\0\0\0:~\x9bU",
                      end[] = "\0\0\0\0IDAT";
    *metadata = (PngMetadata){0};
    if (!png_resembles(content))
        return true;
    Bytes header = {0};
    bytes_append(&header, start, sizeof start - 1);
    png_copy_text_chunk(content, PNG_STAMP_KEYWORD, &header);
    png_copy_text_chunk(content, PNG_RATE_KEYWORD, &header);
    if (settings)
        png_copy_text_chunk(content, PNG_SETTINGS_KEYWORD, &header);
    bytes_append(&header, end, sizeof end - 1);
    bool ok = read_memory(
        &header, (ReadRequest){&(Image){0}, .metadata = metadata, .settings = settings}, error);
    free(header.items);
    return ok;
}

// topple puts the stamp and the frame rate within these first bytes.
static Bytes read_head(FILE *file) {
    enum { HEAD_BYTES = 2048 };
    Bytes head = {0};
    ARRAY_RESERVE(head, HEAD_BYTES);
    head.count = fread(head.items, 1, HEAD_BYTES, file);
    return head;
}

static bool read_file_metadata(const char *path, FILE *file, PngMetadata *metadata, Error *error) {
    Bytes content = read_head(file);
    bool ok = read_metadata(&content, metadata, NULL, error);
    if (ok && png_resembles(&content) &&
        !(metadata->rate.frames && hash_is_set(metadata->stamp.fingerprint))) {
        content.count = 0;
        ok = path_read_file(path, MAX_FILE_BYTES, &content, error) &&
             read_metadata(&content, metadata, NULL, error);
    }
    free(content.items);
    return ok && (fseek(file, 0, SEEK_SET) == 0 || FAIL(error, "%s", strerror(errno)));
}

static bool open_file(const char *path, FILE **file, PngMetadata *metadata, Error *error) {
    if (metadata)
        *metadata = (PngMetadata){0};
    *file = fopen(path, "rb");
    return *file || FAIL(error, "%s: cannot open: %s", path, strerror(errno));
}

static bool read_file(const char *path, ReadRequest request, PngMetadata *metadata, Error *error) {
    FILE *file;
    if (!open_file(path, &file, metadata, error))
        return false;
    bool ok = (!metadata || read_file_metadata(path, file, metadata, error)) &&
              read_stream(file, &request, error);
    fclose(file);
    return ok || FAIL_PREFIXED(error, "%s: ", path);
}

bool png_file_read(const char *path, Image *image, PngMetadata *metadata, Error *error) {
    return read_file(path, (ReadRequest){image, SIZE_MAX}, metadata, error);
}

bool png_file_read_header(const char *path, Image *image, PngMetadata *metadata, Error *error) {
    return read_file(path, (ReadRequest){image}, metadata, error);
}

bool png_file_read_settings(const char *path, Bytes *settings, Error *error) {
    text_append(settings, "%s", "");
    Bytes content = {0};
    bool ok = path_read_file(path, MAX_FILE_BYTES, &content, error) &&
              (read_metadata(&content, &(PngMetadata){0}, settings, error) ||
               FAIL_PREFIXED(error, "%s: ", path));
    free(content.items);
    return ok;
}

bool png_read_header(const Bytes *content, Image *image, PngMetadata *metadata, Error *error) {
    return (!metadata || read_metadata(content, metadata, NULL, error)) &&
           read_memory(content, (ReadRequest){image}, error);
}

bool png_decode(const Bytes *content, size_t max_pixels, Image *image, Error *error) {
    return read_memory(content, (ReadRequest){image, max_pixels}, error);
}

bool png_decode_any_shape(const Bytes *content, Image *image, Error *error) {
    size_t max_pixels = (size_t)MAX_IMAGE_SIDE * MAX_IMAGE_SIDE;
    return read_memory(content, (ReadRequest){image, max_pixels, .any_shape = true}, error);
}

static PngState compare_pixels(const Bytes *content, const PngStamp *stamp, Error *why) {
    Image image = {0};
    ReadRequest request = {&image, (size_t)MAX_IMAGE_SIDE * MAX_IMAGE_SIDE, true, .widen = stamp};
    PngState state = PNG_DAMAGED;
    if (read_memory(content, request, why)) {
        Hash decoded = png_stamp_hash_rows(&image, (RowSpan){0, image.height});
        state = hash_equal(decoded, stamp->decoded) ? PNG_INTACT : PNG_EDITED;
    }
    if (state == PNG_EDITED)
        error_set(why, "its pixels were changed");
    free(image.pixels.items);
    return state;
}

PngState png_state(const Bytes *content, PngMetadata *metadata, Error *why) {
    PngMetadata unwanted;
    metadata = metadata ? metadata : &unwanted;
    uint32_t pixels_crc;
    if (!read_metadata(content, metadata, NULL, why))
        return PNG_DAMAGED;
    if (!png_verify(content, &pixels_crc, why)) {
        error_prefix(why, "damaged or unreadable PNG: ");
        return png_resembles(content) && png_has_own_text(content) ? PNG_DAMAGED : PNG_UNSTAMPED;
    }
    if (!hash_is_set(metadata->stamp.fingerprint)) {
        error_set(why, "it has no fingerprint");
        return PNG_UNSTAMPED;
    }
    return pixels_crc == metadata->stamp.pixels_crc
               ? PNG_INTACT
               : compare_pixels(content, &metadata->stamp, why);
}

PngState png_file_state(const char *path, PngMetadata *metadata, Error *why) {
    FILE *file;
    if (!open_file(path, &file, metadata, why))
        return PNG_UNSTAMPED;
    Bytes content = read_head(file);
    fclose(file);
    bool ok = true;
    if (png_resembles(&content)) {
        content.count = 0;
        ok = path_read_file(path, MAX_FILE_BYTES, &content, why);
    }
    PngState state = ok ? png_state(&content, metadata, why) : PNG_UNSTAMPED;
    if (ok && state != PNG_INTACT)
        error_prefix(why, "%s: ", path);
    free(content.items);
    return state;
}
