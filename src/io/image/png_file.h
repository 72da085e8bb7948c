// PNG files, through libpng.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"
#include "core/model/image.h"
#include "core/model/rate.h"
#include "io/image/png_stamp.h"

// What topple records in its own frames. All zero for another program's picture.
typedef struct {
    Rate rate;
    PngStamp stamp;
    const char *settings; // UTF-8 to write, or NULL. Only png_file_read_settings reads it.
    double dpi;           // to write, or 0 if the picture has no printed size
} PngNotes;

// Some rows, as a whole IDAT chunk.
typedef struct {
    Bytes chunk;
    uint32_t checksum; // Adler-32 of the filtered rows
    size_t size;       // their bytes
} PngBand;

// Buffers that are reused from picture to picture. A zeroed one is ready; one thread at a time.
typedef struct {
    Pool *pool; // shares the work, if it is not NULL
    ARRAY(PngBand) bands;
} PngWriter;

// The file is tagged sRGB and holds no date, so equal pictures give equal bytes.
bool png_file_write(PngWriter *writer, const char *path, const Image *image, PngNotes notes,
                    Error *error);
// The same, for an image that differs only in those rows from the last that the writer was given.
bool png_file_rewrite(PngWriter *writer, const char *path, const Image *image, RowSpan changed,
                      PngNotes notes, Error *error);
void png_writer_free(PngWriter *writer);

// Reads any valid PNG as RGB, or RGBA if it has transparency. The image is deep if the file has 16
// bits. Stored values are taken as sRGB, whatever gamma the file declares.
bool png_file_read(const char *path, Image *image, PngNotes *notes, Error *error);

// Reads only the start of the file: the image gets its size but no pixels.
bool png_file_peek(const char *path, Image *image, PngNotes *notes, Error *error);

// Appends the text and a NUL that is not counted. It is empty if the file has none.
bool png_file_read_settings(const char *path, Bytes *settings, Error *error);

// Like png_file_peek, for a file's bytes. The error does not name the file.
bool png_peek(const Bytes *content, Image *image, PngNotes *notes, Error *error);

bool png_has_signature(const Bytes *content);

// Like png_file_read, for a file's bytes. The error does not name the file.
bool png_decode(const Bytes *content, size_t most_pixels, Image *image, Error *error);

// For other programs' pictures, which may be far longer than any frame if they have no more pixels.
bool png_decode_any_shape(const Bytes *content, Image *image, Error *error);

// Makes `content` a file of an 8-bit RGB image, for embedding in another.
bool png_encode(const Image *image, Bytes *content, Error *error);
