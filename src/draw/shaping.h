// Text shaping, bidirectional reordering, font fallback and line breaking, by Pango. Layouts are
// cached: a plot measures the same tick labels many times in every frame.
#pragma once

#include "core/base/memory.h"
#include "draw/fonts.h"

// Appends valid UTF-8 that XML and cairo accept, and a NUL that is not counted. Control characters
// become spaces, and anything else that is not a character becomes U+FFFD.
void shaping_sanitize(const char *text, bool keep_newlines, Bytes *clean);

#define SHAPING_ONE_LINE (-1.0)

// `wrap_width` is in ems. Pango is not thread-safe, so this takes a lock, and the layout may be
// used only until shaping_end. A 1080p frame with a title and an inset plot holds it for 1 ms.
PangoLayout *shaping_begin(const char *text, Typeface face, bool bold, double wrap_width);
void shaping_end(void);

// In ems.
double shaping_line_width(PangoLayoutLine *line);

// A character that no font has, or 0.
uint32_t shaping_missing_glyph(PangoLayout *layout);
