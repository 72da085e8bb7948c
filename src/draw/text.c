#include "draw/text.h"

#include "draw/shaping.h"

// The shear of synthetic italics.
#define SLANT 0.2

static const cairo_user_data_key_t TEXT_LOG_KEY;

uint32_t text_missing_glyph(const char *text, Typeface face) {
    uint32_t missing = shaping_missing_glyph(shaping_begin(text, face, false, SHAPING_ONE_LINE));
    shaping_end();
    return missing;
}

static PangoLayoutLine *begin_line(const char *text, TextStyle style) {
    return pango.layout_get_line_readonly(
        shaping_begin(text, style.face, style.bold, SHAPING_ONE_LINE), 0);
}

double text_width(const char *text, TextStyle style) {
    double width = shaping_line_width(begin_line(text, style));
    shaping_end();
    return width * style.size;
}

TextStyle text_fit(const char *text, TextStyle style, double width) {
    double natural = text_width(text, style);
    if (natural > width)
        style.size *= scalar_max(width, 0) / natural;
    return style;
}

// In logical order, without the space at which it was wrapped. The caller frees it.
static char *line_text(const PangoLayoutLine *line) {
    const char *text = pango.layout_get_text(line->layout) + line->start_index;
    int length = line->length;
    length -= length > 1 && text[length - 1] == ' ' && text[length] && text[length] != '\n';
    return text_format("%.*s", length, text);
}

void text_append_xml(Bytes *xml, const char *text) {
    Bytes clean = {0};
    shaping_sanitize(text, false, &clean);
    for (const char *at = (const char *)clean.items; *at; at++) {
        const char *escape = *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : *at == '&' ? "&amp;" : at;
        text_append(xml, "%.*s", escape == at ? 1 : -1, escape);
    }
    free(clean.items);
}

static void log_line(cairo_t *cr, const PangoLayoutLine *line, TextStyle style) {
    TextLog *text_log = cairo.get_user_data(cr, &TEXT_LOG_KEY);
    if (!text_log)
        return;
    if (!text_log->missing)
        text_log->missing = shaping_missing_glyph(line->layout);
    Point origin = {0, 0}, along = {1, 0};
    cairo.user_to_device(cr, &origin.x, &origin.y);
    cairo.user_to_device_distance(cr, &along.x, &along.y);
    text_append(&text_log->svg,
                "<text transform=\"matrix(%.4f %.4f %.4f %.4f %.2f %.2f)\" font-size=\"%.2f\"%s%s>",
                along.x, along.y, 0 - along.y, along.x, origin.x, origin.y, style.size,
                style.bold ? " font-weight=\"bold\"" : "",
                line->resolved_dir == PANGO_DIRECTION_RTL ? " direction=\"rtl\" text-anchor=\"end\""
                                                          : "");
    char *text = line_text(line);
    text_append_xml(&text_log->svg, text);
    free(text);
    text_append(&text_log->svg, "</text>\n");
}

// Calls one of Pango's functions that draw a line, scaled from the layout's size to the style's.
static void emit(cairo_t *cr, PangoLayoutLine *line, TextStyle style,
                 void (*draw)(cairo_t *, PangoLayoutLine *)) {
    double scale = style.size / FONT_EM_PIXELS;
    cairo.save(cr);
    cairo.transform(
        cr, &(cairo_matrix_t){.xx = scale, .xy = style.italic ? -SLANT * scale : 0, .yy = scale});
    cairo.move_to(cr, 0, 0);
    draw(cr, line);
    cairo.restore(cr);
}

static void draw_line(cairo_t *cr, PangoLayoutLine *line, Point at, TextStyle style) {
    if (!line->length || !(style.size > 0))
        return;
    cairo.save(cr);
    cairo.new_path(cr);
    cairo.translate(cr, at.x, at.y);
    if (style.upward)
        cairo.rotate(cr, -PI / 2);
    cairo.translate(cr, -shaping_line_width(line) * style.size * (int)style.align / 2, 0);
    cairo.set_fill_rule(cr, CAIRO_FILL_RULE_WINDING);
    if (style.halo > 0) {
        emit(cr, line, style, pango.cairo_layout_line_path);
        pen_set(cr, style.halo_color, 2 * style.halo, DASH_NONE);
        cairo.stroke(cr);
    }
    pen_color(cr, style.color);
    // On an image cairo would snap each glyph to a whole pixel, so there the outlines are filled.
    if (cairo.surface_get_type(cairo.get_target(cr)) == CAIRO_SURFACE_TYPE_IMAGE) {
        emit(cr, line, style, pango.cairo_layout_line_path);
        cairo.fill(cr);
    } else {
        emit(cr, line, style, pango.cairo_show_layout_line);
        cairo.new_path(cr);
    }
    log_line(cr, line, style);
    cairo.restore(cr);
}

void text_attach_log(cairo_t *cr, TextLog *text_log) {
    cairo.set_user_data(cr, &TEXT_LOG_KEY, text_log, NULL);
}

void text_draw(cairo_t *cr, const char *text, Point at, TextStyle style) {
    draw_line(cr, begin_line(text, style), at, style);
    shaping_end();
}

static GSList *begin_paragraph(const char *text, TextStyle style, double width) {
    double ems = width > 0 && style.size > 0 ? width / style.size : 0;
    return pango.layout_get_lines_readonly(shaping_begin(text, style.face, style.bold, ems));
}

// Pango gives empty text one line, and starts another after a final newline.
static bool is_line(const GSList *lines) {
    return lines && (lines->next || ((const PangoLayoutLine *)lines->data)->length);
}

TextList text_wrap(const char *text, TextStyle style, double width) {
    TextList texts = {0};
    for (GSList *lines = begin_paragraph(text, style, width); is_line(lines); lines = lines->next)
        ARRAY_PUSH(texts, line_text(lines->data));
    shaping_end();
    return texts;
}

double text_draw_paragraph(cairo_t *cr, const char *text, Rect box, TextStyle style) {
    GSList *first = begin_paragraph(text, style, box.width);
    double max_width = 0;
    int count = 0;
    for (GSList *item = first; is_line(item); item = item->next, count++)
        max_width = scalar_max(max_width, shaping_line_width(item->data));
    GSList *lines = first;
    for (int i = 0; cr && is_line(lines); i++, lines = lines->next) {
        PangoLayoutLine *line = lines->data;
        double x = box.x + box.width * (int)style.align / 2;
        // Right-to-left lines start from a common right edge.
        if (style.align == ALIGN_LEFT && line->resolved_dir == PANGO_DIRECTION_RTL)
            x += style.size * (max_width - shaping_line_width(line));
        draw_line(cr, line, (Point){x, box.y + style.size * (LEADING * i + 1)}, style);
    }
    shaping_end();
    return style.size * LEADING * count;
}
