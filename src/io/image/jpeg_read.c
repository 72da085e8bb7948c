#include "io/image/jpeg_file.h"

#include "io/image/jpeg_library.h"
#include "io/image/tiff_tags.h"

#include <setjmp.h>

#include <jerror.h>

typedef struct {
    struct jpeg_decompress_struct info; // first, as the callbacks are given its address
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf on_error;
    Error *error;
    bool is_past_end;
} JpegReader;

static _Noreturn void fail_with(JpegReader *reader, const char *cause) {
    error_set(reader->error, "%s", reader->is_past_end ? "the file is cut short" : cause);
    longjmp(reader->on_error, 1);
}

static _Noreturn void on_error(j_common_ptr info) {
    char message[JMSG_LENGTH_MAX];
    info->err->format_message(info, message);
    fail_with((JpegReader *)info, message);
}

// libjpeg only warns of lost pixels, and fills them with grey. Its other warnings are of harmless
// faults that cameras make, such as padding between markers, or no marker at the end.
static void on_message(j_common_ptr info, int level) {
    (void)level;
    int code = info->err->msg_code;
    ((JpegReader *)info)->is_past_end |= code == JWRN_JPEG_EOF;
    if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC ||
        code == JWRN_BOGUS_PROGRESSION)
        on_error(info);
}

// Each scan is a pass over the whole image, however few bytes it has. Encoders write about ten.
static void limit_scans(j_common_ptr info) {
    enum { MAX_SCANS = 100 };
    JpegReader *reader = (JpegReader *)info;
    if (reader->info.input_scan_number > MAX_SCANS)
        fail_with(reader, "it has over 100 scans");
}

// In place. Adobe's programs, and so all others, store the inks inverted.
static void rgb_from_cmyk(Image *image) {
    size_t count = (size_t)image->width * (size_t)image->height;
    uint8_t *values = image->pixels.items;
    for (size_t i = 0; i < count; i++) {
        unsigned white = values[4 * i + 3];
        for (size_t channel = 0; channel < 3; channel++)
            values[3 * i + channel] = (uint8_t)((values[4 * i + channel] * white + 127) / 255);
    }
    image_reshape(image, image->width, image->height, 3);
}

static void read_pixels(JpegReader *reader, Image *image) {
    struct jpeg_decompress_struct *info = &reader->info;
    bool is_cmyk = info->out_color_space == JCS_CMYK;
    if (!is_cmyk)
        info->out_color_space = JCS_RGB;
    info->dct_method = JDCT_ISLOW;
    reader->progress.progress_monitor = limit_scans;
    info->progress = &reader->progress;
    jpeg.start_decompress(info);
    image->is_16bit = false;
    image_reshape(image, image->width, image->height, info->output_components);
    while (info->output_scanline < info->output_height)
        jpeg.read_scanlines(info, &(JSAMPROW){image_row(image, (int)info->output_scanline)}, 1);
    // Only these two kinds of file can end early with no other warning.
    if (reader->is_past_end && (jpeg.has_multiple_scans(info) || info->arith_code))
        fail_with(reader, "");
    if (is_cmyk)
        rgb_from_cmyk(image);
}

// Kept apart, and out of line, so that no local variable changes after the setjmp.
__attribute__((noinline)) static bool try_read(JpegReader *reader, const Bytes *content,
                                               bool wants_pixels, Image *image) {
    if (setjmp(reader->on_error))
        return false;
    jpeg.CreateDecompress(&reader->info, JPEG_LIB_VERSION, sizeof reader->info);
    jpeg.mem_src(&reader->info, content->items, content->count);
    jpeg.read_header(&reader->info, TRUE);
    image->width = (int)reader->info.image_width;
    image->height = (int)reader->info.image_height;
    if (wants_pixels)
        read_pixels(reader, image);
    return true;
}

static bool read_jpeg(const Bytes *content, bool wants_pixels, Image *image, Error *error) {
    JpegReader reader = {.error = error};
    reader.info.err = jpeg.std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool ok = try_read(&reader, content, wants_pixels, image);
    jpeg.destroy_decompress(&reader.info);
    return ok;
}

bool jpeg_read_size(const Bytes *content, Image *image, Error *error) {
    return read_jpeg(content, false, image, error);
}

bool jpeg_decode(const Bytes *content, Image *image, Error *error) {
    return read_jpeg(content, true, image, error);
}

int jpeg_orientation(const Bytes *content) {
    enum { START_OF_SCAN = 0xda, APP1 = 0xe1, EXIF_OFFSET = 10 };
    uint8_t *data = content->items;
    for (size_t at = 2, end;
         at + EXIF_OFFSET < content->count && data[at] == 0xff && data[at + 1] != START_OF_SCAN;
         at = end) {
        end = at + 2 + (size_t)(data[at + 2] << 8 | data[at + 3]);
        if (data[at + 1] != APP1 || memcmp(data + at + 4, "Exif", 5) != 0 ||
            at + EXIF_OFFSET > end || end > content->count)
            continue;
        size_t value =
            tiff_tag(&(Bytes){data + at + EXIF_OFFSET, end - at - EXIF_OFFSET}, TIFF_ORIENTATION);
        return value >= 1 && value <= 8 ? (int)value : 1;
    }
    return 1;
}
