// cairo and Pango, loaded with dlopen only when something is drawn: with the X11 and GLib libraries
// that they bring in, linking them would slow every command's start-up several times over.
// cairo_move_to is `cairo.move_to`, and likewise for `pango`, `glib` and `fontconfig`.
#pragma once

#include "core/base/error.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>
#include <pango/pangocairo.h>
#include <pango/pangofc-fontmap.h>

// clang-format off
#define CAIRO_FUNCTIONS(X) \
    X(arc) X(clip) X(close_path) X(create) X(curve_to) X(destroy) X(fill) X(fill_preserve) \
    X(font_options_create) X(font_options_destroy) X(font_options_set_antialias) \
    X(font_options_set_hint_metrics) X(font_options_set_hint_style) X(get_source) X(get_target) \
    X(get_user_data) X(image_surface_create) X(image_surface_create_for_data) \
    X(image_surface_get_data) X(image_surface_get_stride) X(line_to) X(move_to) X(new_path) \
    X(new_sub_path) X(paint) X(paint_with_alpha) X(pattern_add_color_stop_rgb) \
    X(pattern_create_linear) X(pattern_destroy) X(pattern_set_extend) X(pattern_set_filter) \
    X(pdf_surface_create_for_stream) X(pdf_surface_set_metadata) X(pop_group_to_source) \
    X(push_group) X(rectangle) X(rel_line_to) X(restore) X(rotate) X(save) X(scale) \
    X(set_antialias) X(set_dash) X(set_fill_rule) X(set_line_cap) X(set_line_join) \
    X(set_line_width) X(set_operator) X(set_source) X(set_source_rgb) X(set_source_rgba) \
    X(set_source_surface) X(set_user_data) X(status) X(status_to_string) X(stroke) \
    X(stroke_preserve) X(surface_destroy) X(surface_finish) X(surface_flush) X(surface_get_type) \
    X(surface_mark_dirty) X(surface_set_fallback_resolution) X(surface_status) \
    X(svg_surface_create_for_stream) X(transform) X(translate) X(user_to_device) \
    X(user_to_device_distance)

#define PANGO_FUNCTIONS(X) \
    X(attr_allow_breaks_new) X(attr_family_new) X(attr_insert_hyphens_new) X(attr_list_change) \
    X(attr_list_new) X(attr_list_unref) X(attr_weight_new) X(cairo_context_set_font_options) \
    X(cairo_font_map_new_for_font_type) X(cairo_layout_line_path) X(cairo_show_layout_line) \
    X(context_set_font_description) X(context_set_language) X(context_set_round_glyph_positions) \
    X(fc_font_map_set_config) X(font_description_free) X(font_description_from_string) \
    X(font_map_create_context) X(language_from_string) X(layout_get_line_readonly) \
    X(layout_get_lines_readonly) X(layout_get_text) X(layout_line_get_extents) X(layout_new) \
    X(layout_set_attributes) X(layout_set_text) X(layout_set_width) X(layout_set_wrap)

#define GLIB_FUNCTIONS(X) \
    X(mutex_lock) X(mutex_unlock) X(object_unref) X(utf8_get_char_validated)

#define FONTCONFIG_FUNCTIONS(X) X(ConfigAppFontAddFile) X(ConfigCreate) X(ConfigSetCurrent)
// clang-format on

#define CAIRO_MEMBER(name) __typeof__(cairo_##name) *(name);
#define PANGO_MEMBER(name) __typeof__(pango_##name) *(name);
#define GLIB_MEMBER(name) __typeof__(g_##name) *(name);
#define FONTCONFIG_MEMBER(name) __typeof__(Fc##name) *(name);

// Filled by cairo_loader_init.
// clang-format off
extern struct CairoApi { CAIRO_FUNCTIONS(CAIRO_MEMBER) } cairo;
extern struct PangoApi { PANGO_FUNCTIONS(PANGO_MEMBER) } pango;
extern struct GlibApi { GLIB_FUNCTIONS(GLIB_MEMBER) } glib;
extern struct FontconfigApi { FONTCONFIG_FUNCTIONS(FONTCONFIG_MEMBER) } fontconfig;
// clang-format on

// Loads the libraries and the fonts, which then stay until the process ends. Call it on one thread
// before any drawing or measuring; after that, threads may draw on separate surfaces.
bool cairo_loader_init(Error *error);
