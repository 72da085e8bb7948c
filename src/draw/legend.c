#include "draw/legend.h"

// In ems.
#define SWATCH_LENGTH 2.0
#define SWATCH_GAP 0.45
#define ENTRY_GAP 1.3

void line_style_draw_marker(cairo_t *cr, LineStyle stroke, Point at, double font_size) {
    double radius = stroke.dot * font_size;
    if (stroke.is_hollow)
        pen_dot(cr, at, radius, BACKGROUND_COLOR, 0.4 * radius, stroke.color);
    else if (radius > 0)
        pen_dot(cr, at, radius, stroke.color, 0.25 * radius, BACKGROUND_COLOR);
}

static double swatch_length(LineStyle stroke) {
    return stroke.width > 0 ? SWATCH_LENGTH : 2 * stroke.dot + 0.2;
}

static void draw_swatch(cairo_t *cr, LineStyle stroke, Point start, double em) {
    double length = swatch_length(stroke) * em;
    if (stroke.width > 0) {
        pen_set(cr, stroke.color, stroke.width * em, stroke.dash);
        pen_line(cr, start, (Point){start.x + length, start.y});
    }
    line_style_draw_marker(cr, stroke, (Point){start.x + length / 2, start.y}, em);
}

static double entry_width(const LegendEntry *entry, TextStyle style, double em) {
    return (swatch_length(entry->stroke) + SWATCH_GAP) * em + text_width(entry->label, style);
}

// Entries that take several rows are aligned in columns this wide. It is 0 if one row holds them.
static double column_width(const LegendEntry *first, const LegendEntry *end, double available,
                           TextStyle style, double em) {
    double max_width = 0, total = -ENTRY_GAP * em;
    for (const LegendEntry *entry = first; entry < end && (entry == first || !entry->starts_row);
         entry++) {
        max_width = scalar_max(max_width, entry_width(entry, style, em));
        total += entry_width(entry, style, em) + ENTRY_GAP * em;
    }
    return total > available ? max_width : 0;
}

double legend_draw(cairo_t *cr, const Legend *legend, Rect box, double font_size, Vec3 foreground) {
    TextStyle style = {0.9 * font_size, foreground};
    double x = 0, top = 0, bottom = 0, column = 0;
    for (const LegendEntry *entry = legend->items; entry && entry < legend->items + legend->count;
         entry++) {
        double indent = (swatch_length(entry->stroke) + SWATCH_GAP) * font_size;
        if (entry == legend->items || entry->starts_row)
            column =
                column_width(entry, legend->items + legend->count, box.width, style, font_size);
        double width = scalar_max(column, entry_width(entry, style, font_size));
        if (x > 0 && (entry->starts_row || x + width > box.width)) {
            x = 0;
            top = bottom;
        }
        if (cr)
            draw_swatch(cr, entry->stroke,
                        (Point){box.x + x, box.y + top + style.size * (1 - CAP_HEIGHT / 2.4)},
                        font_size);
        Rect available = {box.x + x + indent, box.y + top, box.width - x - indent};
        bottom = scalar_max(
            bottom, top + scalar_max(text_draw_paragraph(cr, entry->label, available, style),
                                     LEADING * style.size));
        x += width + ENTRY_GAP * font_size;
    }
    return bottom;
}
