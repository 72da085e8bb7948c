// libpng writes the chunks. The pixels are filtered here and compressed by libdeflate, which takes
// a sixth of the time of libpng's defaults for a file of about the same size.
#include "media/png_file.h"

#include "base/output_file.h"
#include "media/png_common.h"

#include <errno.h>
#include <libdeflate.h>
#include <string.h>

enum { COMPRESSION_LEVEL = 1, MOST_CHUNK_BYTES = 1 << 22 };

// PNG's Sub filter: each byte less the same byte of the pixel to its left.
static void filter_row(const uint8_t *restrict row, uint8_t *restrict filtered, size_t size,
                       size_t pixel_bytes) {
    enum { RUN = 32 }; // a fixed length, which compilers turn into vector instructions
    memcpy(filtered, row, pixel_bytes);
    size_t i = pixel_bytes;
    for (; i + RUN <= size; i += RUN)
        for (size_t k = 0; k < RUN; k++)
            filtered[i + k] = (uint8_t)(row[i + k] - row[i + k - pixel_bytes]);
    for (; i < size; i++)
        filtered[i] = (uint8_t)(row[i] - row[i - pixel_bytes]);
}

// PNG puts the high byte first. The filter treats each byte alone, so this may follow it.
static void swap_bytes(uint8_t *row, size_t size) {
    for (size_t i = 0; i < size; i += 2) {
        uint8_t low = row[i];
        row[i] = row[i + 1];
        row[i + 1] = low;
    }
}

static void compress(PngWriter *writer, const Image *image) {
    size_t row_bytes = image_row_bytes(image);
    ARRAY_RESIZE(writer->filtered, (row_bytes + 1) * (size_t)image->height);
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = writer->filtered.items + (size_t)y * (row_bytes + 1);
        row[0] = PNG_FILTER_VALUE_SUB;
        filter_row(image_row(image, y), row + 1, row_bytes, row_bytes / (size_t)image->width);
        if (image->deep)
            swap_bytes(row + 1, row_bytes);
    }
    if (!writer->compressor)
        writer->compressor = memory_require(libdeflate_alloc_compressor(COMPRESSION_LEVEL));
    size_t most = libdeflate_zlib_compress_bound(writer->compressor, writer->filtered.count);
    ARRAY_RESERVE(writer->compressed, most);
    writer->compressed.count =
        libdeflate_zlib_compress(writer->compressor, writer->filtered.items, writer->filtered.count,
                                 writer->compressed.items, most);
}

static void write_bytes(png_structp png, png_bytep data, size_t size) {
    if (fwrite(data, 1, size, png_get_io_ptr(png)) != size)
        png_error(png, strerror(errno));
}

static void write_chunks(png_structp png, png_infop info, const Image *image, PngNotes notes,
                         const Bytes *compressed) {
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height,
                 image->deep ? 16 : 8,
                 image->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB_gAMA_and_cHRM(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    if (notes.rate.frames) {
        char keyword[] = PNG_RATE_KEYWORD, rate[RATE_TEXT_BYTES];
        rate_to_text(notes.rate, rate);
        png_text text = {.compression = PNG_TEXT_COMPRESSION_NONE, .key = keyword, .text = rate};
        png_set_text(png, info, &text, 1);
    }
    png_write_info(png, info);
    for (size_t done = 0; done < compressed->count; done += MOST_CHUNK_BYTES) {
        size_t left = compressed->count - done;
        png_write_chunk(png, (png_const_bytep) "IDAT", compressed->items + done,
                        left < MOST_CHUNK_BYTES ? left : MOST_CHUNK_BYTES);
    }
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
}

// Kept apart, and out of line, so that no local variable changes after the setjmp.
__attribute__((noinline)) static bool try_write(png_structp png, png_infop info, const Image *image,
                                                PngNotes notes, const Bytes *compressed) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_chunks(png, info, image, notes, compressed);
    return true;
}

bool png_file_write(PngWriter *writer, const char *path, const Image *image, PngNotes notes,
                    Error *error) {
    compress(writer, image);
    OutputFile file;
    if (!output_file_open(&file, path, error))
        return false;
    png_structp png = memory_require(
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, png_fail, png_ignore_warning));
    png_infop info = memory_require(png_create_info_struct(png));
    png_set_write_fn(png, file.stream, write_bytes, NULL);
    bool ok = try_write(png, info, image, notes, &writer->compressed) ||
              FAIL_WITHIN(error, "%s: cannot write: ", path);
    png_destroy_write_struct(&png, &info);
    ok = ok && output_file_commit(&file, error);
    output_file_discard(&file);
    return ok;
}

void png_writer_free(PngWriter *writer) {
    libdeflate_free_compressor(writer->compressor);
    free(writer->filtered.items);
    free(writer->compressed.items);
    *writer = (PngWriter){0};
}
