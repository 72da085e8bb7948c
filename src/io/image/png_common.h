// Text chunk keywords and libpng callbacks, shared by the PNG reader and writer.
#pragma once

#include "core/base/error.h"

#include <png.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "16-bit values are swapped for PNG");

#define PNG_KEYWORD_PREFIX "topple:"
#define PNG_RATE_KEYWORD PNG_KEYWORD_PREFIX "fps"
#define PNG_STAMP_KEYWORD PNG_KEYWORD_PREFIX "fingerprint"
#define PNG_SETTINGS_KEYWORD PNG_KEYWORD_PREFIX "settings"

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
