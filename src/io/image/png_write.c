// Parallel PNG encoding. libpng writes the header and metadata. The pixels are compressed in
// independent bands of rows, one IDAT chunk each, which join into one zlib stream. The bands
// depend only on the image's size, so the bytes do not depend on the thread count.
//
// A path-traced 1080p frame takes 6 ms of CPU this way, and 80 ms or more through libpng's zlib.
#include "io/image/png_file.h"

#include "core/base/output_file.h"
#include "io/image/deflate.h"
#include "io/image/png_common.h"

#include <errno.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

// A 1080p frame has 47 bands.
enum { BAND_BYTES = 1 << 17 };

typedef struct {
    const Image *image;
    RowSpan changed;
    PngBand *bands;
} CompressJob;

// PNG's Sub filter. Choosing among Sub, Up and Average saves at most 3% on rendered frames.
static void filter_row(const Image *image, const uint8_t *restrict row, uint8_t *restrict out) {
    enum { BLOCK = 32 }; // a fixed length, which compilers vectorise
    size_t size = image_row_bytes(image), pixel_bytes = size / (size_t)image->width, i;
    *out++ = PNG_FILTER_VALUE_SUB;
    memcpy(out, row, pixel_bytes);
    for (i = pixel_bytes; i + BLOCK <= size; i += BLOCK)
        for (size_t k = 0; k < BLOCK; k++)
            out[i + k] = (uint8_t)(row[i + k] - row[i + k - pixel_bytes]);
    for (; i < size; i++)
        out[i] = (uint8_t)(row[i] - row[i - pixel_bytes]);
    // PNG is big-endian. The filter treats each byte alone, so the swap may follow it.
    for (i = 0; image->is_16bit && i < size; i += 2) {
        uint8_t low = out[i];
        out[i] = out[i + 1];
        out[i + 1] = low;
    }
}

// A band whose pixels are as they were is kept. libpng would compute each chunk's CRC on the one
// thread that writes, so a band makes its own.
static void compress_band(void *context, PoolRange range) {
    const CompressJob *job = context;
    const Image *image = job->image;
    PngBand *band = &job->bands[range.index];
    RowSpan rows = {(int)range.first, (int)range.end};
    if (band->filtered_bytes &&
        (rows.bottom <= job->changed.top || rows.top >= job->changed.bottom))
        return;
    Hash pixels = png_stamp_hash_rows(image, rows);
    if (hash_equal(pixels, band->pixels))
        return;
    size_t stride = image_row_bytes(image) + 1, size = stride * (range.end - range.first);
    uint8_t *filtered = memory_require(malloc(size));
    for (int y = rows.top; y < rows.bottom; y++)
        filter_row(image, image_row(image, y), filtered + stride * (size_t)(y - rows.top));
    band->filtered_bytes = size;
    band->adler = isal_adler32(1, filtered, size);
    band->pixels = pixels;

    static const uint8_t start[] = {0, 0, 0, 0, 'I', 'D', 'A', 'T'}, zlib_header[] = {0x78, 0x01};
    Bytes *chunk = &band->chunk;
    chunk->count = 0;
    bytes_append(chunk, start, sizeof start);
    bytes_append(chunk, zlib_header, range.index ? 0 : sizeof zlib_header);
    if (!deflate_append_literals(filtered, size, chunk))
        deflate_append(filtered, size, false, chunk);
    free(filtered);
    size_t end = chunk->count;
    ARRAY_RESIZE(*chunk, end + 4);
    png_save_uint_32(chunk->items, (uint32_t)(end - sizeof start));
    png_save_uint_32(chunk->items + end, crc32_gzip_refl(0, chunk->items + 4, end - 4));
}

static void compress_bands(PngWriter *writer, const Image *image, RowSpan changed) {
    size_t rows = pool_range_count(BAND_BYTES, image_row_bytes(image));
    size_t count = pool_range_count((size_t)image->height, rows);
    while (writer->bands.count > count)
        free(writer->bands.items[--writer->bands.count].chunk.items);
    ARRAY_EXTEND(writer->bands, count);
    pool_run_ranges(writer->pool, (size_t)image->height, rows, compress_band,
                    &(CompressJob){image, changed, writer->bands.items});
}

static uint32_t combined_adler(const PngWriter *writer) {
    uLong adler = 1;
    for (size_t i = 0; i < writer->bands.count; i++) {
        const PngBand *band = &writer->bands.items[i];
        adler = adler32_combine(adler, band->adler, (z_off_t)band->filtered_bytes);
    }
    return (uint32_t)adler;
}

static void write_bytes(png_structp png, png_bytep data, size_t size) {
    if (fwrite(data, 1, size, png_get_io_ptr(png)) != size)
        png_error(png, strerror(errno));
}

static void append_bytes(png_structp png, png_bytep data, size_t size) {
    bytes_append(png_get_io_ptr(png), data, size);
}

// libpng copies both strings.
static void add_text(png_structp png, png_infop info, const char *keyword, const char *text,
                     int compression) {
    png_text chunk = {.compression = compression};
    memcpy(&chunk.key, &keyword, sizeof keyword);
    memcpy(&chunk.text, &text, sizeof text);
    png_set_text(png, info, &chunk, 1);
}

// `trailer` is the data of the last IDAT chunk.
static void describe_pixels(const PngWriter *writer, const Image *image, const uint8_t *trailer,
                            size_t size, PngStamp *stamp) {
    uint32_t crc = 0;
    uint8_t last[4];
    stamp->decoded = (Hash){0};
    for (size_t i = 0; i < writer->bands.count; i++) {
        const PngBand *band = &writer->bands.items[i];
        const uint8_t *end = band->chunk.items + band->chunk.count;
        crc = crc32_gzip_refl(crc, end - sizeof last, sizeof last);
        stamp->decoded = png_stamp_add_hashes(stamp->decoded, band->pixels);
    }
    uint32_t type_crc = crc32_gzip_refl(0, (const uint8_t *)"IDAT", 4);
    png_save_uint_32(last, crc32_gzip_refl(type_crc, trailer, size));
    stamp->pixels_crc = crc32_gzip_refl(crc, last, sizeof last);
    stamp->channels = image->channels;
    stamp->bits = image->is_16bit ? 16 : 8;
}

static void add_metadata(png_structp png, png_infop info, const PngMetadata *metadata) {
    if (metadata->rate.frames) {
        char rate[RATE_TEXT_BYTES];
        rate_to_text(metadata->rate, rate);
        add_text(png, info, PNG_RATE_KEYWORD, rate, PNG_TEXT_COMPRESSION_NONE);
    }
    if (hash_is_set(metadata->stamp.fingerprint)) {
        char stamp[PNG_STAMP_BYTES];
        png_stamp_to_text(&metadata->stamp, stamp);
        add_text(png, info, PNG_STAMP_KEYWORD, stamp, PNG_TEXT_COMPRESSION_NONE);
    }
    if (metadata->dpi > 0) {
        png_uint_32 per_metre = (png_uint_32)lround(metadata->dpi / 0.0254);
        png_set_pHYs(png, info, per_metre, per_metre, PNG_RESOLUTION_METER);
    }
    if (metadata->settings)
        add_text(png, info, PNG_SETTINGS_KEYWORD, metadata->settings, PNG_ITXT_COMPRESSION_NONE);
}

static void write_chunks(png_structp png, png_infop info, const Image *image, PngMetadata metadata,
                         const PngWriter *writer, png_rw_ptr write) {
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height,
                 image->is_16bit ? 16 : 8,
                 image->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB_gAMA_and_cHRM(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    uint8_t trailer[6] = {0x03, 0x00}; // an empty final DEFLATE block, then the Adler-32
    png_save_uint_32(trailer + 2, combined_adler(writer));
    describe_pixels(writer, image, trailer, sizeof trailer, &metadata.stamp);
    add_metadata(png, info, &metadata);
    png_write_info(png, info);
    for (size_t i = 0; i < writer->bands.count; i++)
        write(png, writer->bands.items[i].chunk.items, writer->bands.items[i].chunk.count);
    png_write_chunk(png, (png_const_bytep) "IDAT", trailer, sizeof trailer);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
}

// Kept apart, and out of line, so that no local variable changes after the setjmp.
__attribute__((noinline)) static bool try_write(png_structp png, png_infop info, const Image *image,
                                                PngMetadata metadata, const PngWriter *writer,
                                                png_rw_ptr write) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_chunks(png, info, image, metadata, writer, write);
    return true;
}

static bool write_to(void *sink, png_rw_ptr write, const PngWriter *writer, const Image *image,
                     PngMetadata metadata, Error *error) {
    png_structp png = memory_require(
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, png_fail, png_ignore_warning));
    png_infop info = memory_require(png_create_info_struct(png));
    png_set_write_fn(png, sink, write, NULL);
    bool ok = try_write(png, info, image, metadata, writer, write);
    png_destroy_write_struct(&png, &info);
    return ok;
}

bool png_encode(const Image *image, Pool *pool, Bytes *content, Error *error) {
    PngWriter writer = {pool};
    compress_bands(&writer, image, (RowSpan){0, image->height});
    content->count = 0;
    bool ok = write_to(content, append_bytes, &writer, image, (PngMetadata){0}, error) ||
              FAIL_PREFIXED(error, "cannot make a PNG: ");
    png_writer_free(&writer);
    return ok;
}

bool png_file_write(PngWriter *writer, const char *path, const Image *image, PngMetadata metadata,
                    Error *error) {
    return png_file_rewrite(writer, path, image, (RowSpan){0, image->height}, metadata, error);
}

bool png_file_rewrite(PngWriter *writer, const char *path, const Image *image, RowSpan changed,
                      PngMetadata metadata, Error *error) {
    compress_bands(writer, image, changed);
    OutputFile file;
    if (!output_file_open(&file, path, error))
        return false;
    bool ok = write_to(file.stream, write_bytes, writer, image, metadata, error) ||
              FAIL_PREFIXED(error, "%s: cannot write: ", path);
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
