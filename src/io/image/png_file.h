// PNG reading and writing, through libpng and ISA-L.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"
#include "core/model/image.h"
#include "core/model/rate.h"
#include "io/image/png_chunks.h"
#include "io/image/png_stamp.h"

// The metadata that topple records in its own frames. All zero for another program's image.
typedef struct {
    Rate rate;
    PngStamp stamp;
    const char *settings; // UTF-8 to write, or NULL. Only png_file_read_settings reads it.
    double dpi;           // to write, or 0 if the image has no printed size
} PngMetadata;

// Some rows, compressed.
typedef struct {
    Bytes chunk;           // a whole IDAT chunk
    uint32_t adler;        // Adler-32 of the filtered rows
    size_t filtered_bytes; // 0 until it is first compressed
    Hash pixels;           // its share of the stamp's `decoded`
} PngBand;

// Buffers that are reused from image to image. A zeroed one is ready; one thread at a time.
typedef struct {
    Pool *pool; // shares the work, if it is not NULL
    ARRAY(PngBand) bands;
} PngWriter;

// The file is tagged sRGB and holds no date, so on one machine equal images give equal bytes.
bool png_file_write(PngWriter *writer, const char *path, const Image *image, PngMetadata metadata,
                    Error *error);
// The same, for an image that differs only in those rows from the last that the writer was given.
bool png_file_rewrite(PngWriter *writer, const char *path, const Image *image, RowSpan changed,
                      PngMetadata metadata, Error *error);
void png_writer_free(PngWriter *writer);

// Makes `content` a file, for embedding in another. The pool may be NULL.
bool png_encode(const Image *image, Pool *pool, Bytes *content, Error *error);

// In the functions below, `metadata` may be NULL. It is found before or after the pixels, and is
// filled in as far as it survives even if the call fails. Those that take a file's bytes give
// errors that do not name the file.

// Reads any valid PNG as RGB, or RGBA if it has transparency, keeping 16 bits if it has them.
// Stored values are taken as sRGB, whatever gamma the file declares.
bool png_file_read(const char *path, Image *image, PngMetadata *metadata, Error *error);
bool png_decode(const Bytes *content, size_t max_pixels, Image *image, Error *error);

// For other programs' images, which may be far longer than any frame if they have no more pixels.
bool png_decode_any_shape(const Bytes *content, Image *image, Error *error);

// The image gets its size but no pixels.
bool png_file_read_header(const char *path, Image *image, PngMetadata *metadata, Error *error);
bool png_read_header(const Bytes *content, Image *image, PngMetadata *metadata, Error *error);

// Appends the text and a NUL that is not counted. It is empty if the file has none.
bool png_file_read_settings(const char *path, Bytes *settings, Error *error);

// How a file compares with its stamp.
typedef enum {
    PNG_UNSTAMPED, // no sign that topple made it; also any file that is no PNG, or cannot be read
    PNG_INTACT,    // it has the pixels that topple wrote, however they are now compressed
    PNG_EDITED,    // it decodes to other pixels
    PNG_DAMAGED,   // it has topple's text chunks but does not decode; its stamp may be lost
} PngState;

// Decodes only a stamped file whose compressed data has changed. `why` explains any state but
// PNG_INTACT.
PngState png_file_state(const char *path, PngMetadata *metadata, Error *why);
PngState png_state(const Bytes *content, PngMetadata *metadata, Error *why);
