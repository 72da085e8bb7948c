// libpng writes the file's frame. The pixels are filtered and compressed here, in bands of rows
// that threads share, and that only the picture's size decides.
#include "io/image/png_file.h"

#include "core/base/output_file.h"
#include "io/image/deflate.h"
#include "io/image/png_common.h"
#include "io/image/png_filter.h"

#include <errno.h>
#include <libdeflate.h>
#include <math.h>
#include <string.h>

// A 1080p frame has 90 bands. Each costs about 100 bytes of the file.
enum { BAND_BYTES = 1 << 16 };

static void put_big_endian(uint8_t *at, uint32_t value) {
    value = __builtin_bswap32(value);
    memcpy(at, &value, sizeof value);
}

typedef struct {
    const Image *image;
    RowSpan changed;
    PngBand *bands;
} Compression;

// libpng would sum each chunk on the one thread that writes, so a band makes its whole chunk.
static void compress_band(void *context, Piece rows) {
    const Compression *compression = context;
    const Image *image = compression->image;
    PngBand *band = &compression->bands[rows.index];
    // A row is filtered against the one above.
    if (band->size && ((int)rows.end <= compression->changed.top ||
                       (int)rows.first > compression->changed.bottom))
        return;
    band->size = (image_row_bytes(image) + 1) * (rows.end - rows.first);
    uint8_t *filtered = memory_require(malloc(band->size));
    png_filter_rows(image, (int)rows.first, (int)rows.end, filtered);
    band->checksum = libdeflate_adler32(1, filtered, band->size);

    static const uint8_t start[] = {0, 0, 0, 0, 'I', 'D', 'A', 'T'}, zlib_header[] = {0x78, 0x01};
    Bytes *chunk = &band->chunk;
    chunk->count = 0;
    bytes_append(chunk, start, sizeof start);
    bytes_append(chunk, zlib_header, rows.index ? 0 : sizeof zlib_header);
    deflate_piece(filtered, band->size, chunk);
    free(filtered);
    size_t end = chunk->count;
    ARRAY_RESIZE(*chunk, end + 4);
    put_big_endian(chunk->items, (uint32_t)(end - sizeof start));
    put_big_endian(chunk->items + end, libdeflate_crc32(0, chunk->items + 4, end - 4));
}

static void compress(PngWriter *writer, const Image *image, RowSpan changed) {
    size_t rows = piece_count(BAND_BYTES, image_row_bytes(image));
    size_t count = piece_count((size_t)image->height, rows);
    while (writer->bands.count > count)
        free(writer->bands.items[--writer->bands.count].chunk.items);
    ARRAY_EXTEND(writer->bands, count);
    pool_run_pieces(writer->pool, (size_t)image->height, rows, compress_band,
                    &(Compression){image, changed, writer->bands.items});
}

// Adler-32 is one plus the sum of the bytes, and the sum of those running sums (RFC 1950).
static uint32_t checksum_of_all(const PngWriter *writer) {
    enum { MODULUS = 65521 };
    uint64_t bytes = 0, sums = 0;
    for (size_t i = 0; i < writer->bands.count; i++) {
        const PngBand *band = &writer->bands.items[i];
        sums = (sums + (band->checksum >> 16) + bytes * band->size) % MODULUS;
        bytes = (bytes + (band->checksum & 0xffff) + MODULUS - 1) % MODULUS;
    }
    return (uint32_t)(sums << 16 | (bytes + 1) % MODULUS);
}

static void write_bytes(png_structp png, png_bytep data, size_t size) {
    if (fwrite(data, 1, size, png_get_io_ptr(png)) != size)
        png_error(png, strerror(errno));
}

// libpng copies both strings.
static void add_text(png_structp png, png_infop info, const char *keyword, const char *text,
                     int compression) {
    png_text chunk = {.compression = compression};
    memcpy(&chunk.key, &keyword, sizeof keyword);
    memcpy(&chunk.text, &text, sizeof text);
    png_set_text(png, info, &chunk, 1);
}

// What png_verify will find. `end` is the data of the last IDAT chunk.
static uint32_t pixels_crc(const PngWriter *writer, const uint8_t *end, size_t size) {
    uint32_t crc = 0;
    uint8_t last[4];
    for (size_t i = 0; i < writer->bands.count; i++) {
        const Bytes *chunk = &writer->bands.items[i].chunk;
        crc = libdeflate_crc32(crc, chunk->items + chunk->count - sizeof last, sizeof last);
    }
    put_big_endian(last, libdeflate_crc32(libdeflate_crc32(0, "IDAT", 4), end, size));
    return libdeflate_crc32(crc, last, sizeof last);
}

static void add_notes(png_structp png, png_infop info, const PngNotes *notes) {
    if (notes->rate.frames) {
        char rate[RATE_TEXT_BYTES];
        rate_to_text(notes->rate, rate);
        add_text(png, info, PNG_RATE_KEYWORD, rate, PNG_TEXT_COMPRESSION_NONE);
    }
    if (hash_is_set(notes->stamp.fingerprint)) {
        char stamp[PNG_STAMP_BYTES];
        png_stamp_to_text(&notes->stamp, stamp);
        add_text(png, info, PNG_STAMP_KEYWORD, stamp, PNG_TEXT_COMPRESSION_NONE);
    }
    if (notes->dpi > 0) {
        png_uint_32 per_metre = (png_uint_32)lround(notes->dpi / 0.0254);
        png_set_pHYs(png, info, per_metre, per_metre, PNG_RESOLUTION_METER);
    }
    if (notes->settings)
        add_text(png, info, PNG_SETTINGS_KEYWORD, notes->settings, PNG_ITXT_COMPRESSION_NONE);
}

static void write_chunks(png_structp png, png_infop info, const Image *image, PngNotes notes,
                         const PngWriter *writer) {
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height,
                 image->deep ? 16 : 8,
                 image->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB_gAMA_and_cHRM(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    uint8_t end[6] = DEFLATE_LAST_BLOCK;
    put_big_endian(end + 2, checksum_of_all(writer));
    notes.stamp.pixels_crc = pixels_crc(writer, end, sizeof end);
    add_notes(png, info, &notes);
    png_write_info(png, info);
    for (size_t i = 0; i < writer->bands.count; i++)
        write_bytes(png, writer->bands.items[i].chunk.items, writer->bands.items[i].chunk.count);
    png_write_chunk(png, (png_const_bytep) "IDAT", end, sizeof end);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
}

// Kept apart, and out of line, so that no local variable changes after the setjmp.
__attribute__((noinline)) static bool try_write(png_structp png, png_infop info, const Image *image,
                                                PngNotes notes, const PngWriter *writer) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_chunks(png, info, image, notes, writer);
    return true;
}

bool png_file_write(PngWriter *writer, const char *path, const Image *image, PngNotes notes,
                    Error *error) {
    return png_file_rewrite(writer, path, image, (RowSpan){0, image->height}, notes, error);
}

bool png_file_rewrite(PngWriter *writer, const char *path, const Image *image, RowSpan changed,
                      PngNotes notes, Error *error) {
    compress(writer, image, changed);
    OutputFile file;
    if (!output_file_open(&file, path, error))
        return false;
    png_structp png = memory_require(
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, png_fail, png_ignore_warning));
    png_infop info = memory_require(png_create_info_struct(png));
    png_set_write_fn(png, file.stream, write_bytes, NULL);
    bool ok = try_write(png, info, image, notes, writer) ||
              FAIL_WITHIN(error, "%s: cannot write: ", path);
    png_destroy_write_struct(&png, &info);
    ok = ok && output_file_commit(&file, error);
    output_file_discard(&file);
    return ok;
}

void png_writer_free(PngWriter *writer) {
    for (size_t i = 0; i < writer->bands.count; i++)
        free(writer->bands.items[i].chunk.items);
    free(writer->bands.items);
    *writer = (PngWriter){0};
}
