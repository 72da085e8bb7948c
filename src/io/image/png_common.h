// What the PNG reader and writer share.
#pragma once

#include "core/base/error.h"

#include <png.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "16-bit values are swapped for PNG");

#define PNG_RATE_KEYWORD "topple:fps"
#define PNG_STAMP_KEYWORD "topple:fingerprint"
#define PNG_SETTINGS_KEYWORD "topple:settings"

// libpng's error handler, for a png_struct whose error pointer is an Error.
static inline void png_fail(png_structp png, png_const_charp message) {
    error_set(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

// Warnings concern ancillary chunks, which never change the pixels here.
static inline void png_ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}
