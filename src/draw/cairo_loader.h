// cairo and FreeType, loaded only when something is drawn: with the X11 libraries that cairo brings
// in, linking them would double every command's start-up. cairo_move_to is `cairo.move_to`.
#pragma once

#include "core/base/error.h"

#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>
#include <freetype/ftadvanc.h>

// clang-format off
#define CAIRO_FUNCTIONS(X) \
    X(arc) X(clip) X(close_path) X(create) X(curve_to) X(destroy) X(fill) X(fill_preserve) \
    X(font_options_create) X(font_options_destroy) X(font_options_set_antialias) \
    X(font_options_set_hint_metrics) X(font_options_set_hint_style) \
    X(ft_font_face_create_for_ft_face) X(get_source) X(get_target) X(get_user_data) \
    X(glyph_path) X(image_surface_create) X(image_surface_create_for_data) \
    X(image_surface_get_data) X(image_surface_get_stride) X(line_to) X(move_to) X(new_path) \
    X(new_sub_path) X(paint) X(paint_with_alpha) X(pattern_add_color_stop_rgb) \
    X(pattern_create_linear) X(pattern_destroy) X(pattern_set_extend) X(pattern_set_filter) \
    X(pdf_surface_create_for_stream) X(pdf_surface_set_metadata) X(pop_group_to_source) \
    X(push_group) X(rectangle) X(rel_line_to) X(restore) X(rotate) X(save) X(scale) \
    X(set_antialias) X(set_dash) X(set_fill_rule) X(set_font_face) X(set_font_matrix) \
    X(set_font_options) X(set_line_cap) X(set_line_join) X(set_line_width) X(set_operator) \
    X(set_source) X(set_source_rgb) X(set_source_rgba) X(set_source_surface) X(set_user_data) \
    X(show_text_glyphs) X(status) X(status_to_string) X(stroke) X(stroke_preserve) \
    X(surface_destroy) X(surface_finish) X(surface_flush) X(surface_get_type) \
    X(surface_mark_dirty) X(surface_set_fallback_resolution) X(surface_status) \
    X(svg_surface_create_for_stream) X(translate) X(user_to_device) X(user_to_device_distance)

#define FREETYPE_FUNCTIONS(X) \
    X(Get_Advance) X(Get_Char_Index) X(Get_Kerning) X(Init_FreeType) X(New_Face)
// clang-format on

typedef struct {
#define CAIRO_MEMBER(name) __typeof__(cairo_##name) *(name);
    CAIRO_FUNCTIONS(CAIRO_MEMBER)
#undef CAIRO_MEMBER
} Cairo;

typedef struct {
#define FREETYPE_MEMBER(name) __typeof__(FT_##name) *(name);
    FREETYPE_FUNCTIONS(FREETYPE_MEMBER)
#undef FREETYPE_MEMBER
} FreeType;

// Filled by drawing_load.
extern Cairo cairo;
extern FreeType freetype;

// Loads the libraries and the fonts, which then stay until the process ends. Call it on one thread
// before any drawing or measuring; after that, threads may draw on separate surfaces.
bool drawing_load(Error *error);
