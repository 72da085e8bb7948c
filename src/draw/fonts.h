// The fonts, opened by file name so that the machine's fontconfig settings play no part.
#pragma once

#include "core/base/hash.h"
#include "draw/cairo_loader.h"

#include <stdint.h>

typedef struct {
    cairo_font_face_t *face;
    uint32_t index; // 0 is the box that stands for a character which no font has
    double advance; // in ems
} Letter;

// Part of drawing_load.
bool fonts_load(Error *error);

// Of the files that were loaded. ASCII text never needs the fallback, which is optional.
Hash fonts_hash(bool with_fallback);

Letter fonts_letter(uint32_t character, bool bold);

// What to add to the first one's advance, in ems.
double fonts_kerning(uint32_t first, uint32_t second, bool bold);
