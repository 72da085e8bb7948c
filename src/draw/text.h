// Measuring, wrapping and drawing UTF-8 text. It appears as typed: there is no markup.
#pragma once

#include "core/base/text.h"
#include "draw/fonts.h"
#include "draw/pen.h"

// Font metrics in ems: cap height, descent and line spacing.
#define CAP_HEIGHT 0.73
#define DESCENT 0.24
#define LEADING 1.3

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

typedef struct {
    double size; // of an em, in the context's units
    Vec3 color;
    Align align;
    bool bold, italic;
    bool upward; // it reads from the bottom to the top
    double halo; // the width of an outline that sets it off from an image; 0 for none
    Vec3 halo_color;
    Typeface face;
} TextStyle;

// A character that no font has, or 0.
uint32_t text_missing_glyph(const char *text, Typeface face);

double text_width(const char *text, TextStyle style);

// One line, whose baseline passes through the point. Control characters are spaces.
void text_draw(cairo_t *cr, const char *text, Point at, TextStyle style);

// The style, made smaller if the text would be wider than that.
TextStyle text_fit(const char *text, TextStyle style, double width);

// Breaks at newlines, where Unicode's line breaking rules allow, and inside an overlong word.
TextList text_wrap(const char *text, TextStyle style, double width);

// Draws it wrapped, from the top of the box, and returns the height that it takes. With no context,
// it only measures.
double text_draw_paragraph(cairo_t *cr, const char *text, Rect box, TextStyle style);

// The text that was drawn on a context, for the formats that keep only glyph outlines.
typedef struct {
    Bytes svg;        // an invisible <text> element for each line
    uint32_t missing; // a character that no font has, or 0
} TextLog;

// The log must outlive the context.
void text_attach_log(cairo_t *cr, TextLog *text_log);

// With XML's escapes. Whatever XML cannot hold becomes a space or U+FFFD.
void text_append_xml(Bytes *xml, const char *text);
