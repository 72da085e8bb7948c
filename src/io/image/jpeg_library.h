// libjpeg's functions, which jpeg_load_library fills in.
#pragma once

#include <stdio.h> // jpeglib.h needs it first

#include <jpeglib.h>

#define JPEG_FUNCTIONS(X)                                                                          \
    X(CreateCompress)                                                                              \
    X(CreateDecompress)                                                                            \
    X(destroy_compress)                                                                            \
    X(destroy_decompress)                                                                          \
    X(finish_compress)                                                                             \
    X(has_multiple_scans)                                                                          \
    X(mem_src)                                                                                     \
    X(read_header)                                                                                 \
    X(read_scanlines)                                                                              \
    X(set_defaults)                                                                                \
    X(set_quality)                                                                                 \
    X(start_compress)                                                                              \
    X(start_decompress)                                                                            \
    X(std_error)                                                                                   \
    X(write_scanlines)

#define JPEG_MEMBER(name) __typeof__(jpeg_##name) *(name);
typedef struct {
    JPEG_FUNCTIONS(JPEG_MEMBER)
} JpegFunctions;

extern JpegFunctions jpeg;
