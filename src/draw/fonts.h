// Font discovery and fallback. Fonts are found by file name and given to Pango in a private
// fontconfig configuration, so the machine's and the user's settings play no part.
#pragma once

#include "core/base/hash.h"
#include "draw/cairo_loader.h"

// Text is laid out unhinted with an em of this many pixels, and scaled to its size when drawn.
#define FONT_EM_PIXELS 16

#define FONT_ARABIC_FAMILY "Noto Sans Arabic"

// Captions and charts are plain. The others are for titles, and fall back on the plain fonts.
typedef enum { FACE_PLAIN, FACE_SANS, FACE_SERIF } Typeface;

// Each set of fonts includes those before it.
typedef enum { FONTS_PRIMARY, FONTS_FALLBACK, FONTS_TITLES, FONT_SETS } FontSet;

// For Pango, in order of preference.
static inline const char *typeface_families(Typeface face) {
    return face == FACE_SERIF ? "Noto Serif Display,DejaVu Sans" : "Noto Sans Display,DejaVu Sans";
}

// Part of cairo_loader_init. It fails unless the primary fonts are there; fallback fonts are
// optional.
bool fonts_load(Error *error);

// Of the font files. ASCII text never needs the fallback fonts.
Hash fonts_hash(FontSet set);

// The optional fonts are opened on first use. For one thread at a time.
PangoContext *fonts_context(FontSet set);
