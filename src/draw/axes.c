#include "draw/axes.h"

// In ems.
#define TICK_LENGTH 0.35
#define LABEL_GAP 0.65
#define TITLE_GAP 0.45
#define AXIS_WIDTH 0.07

static TextStyle tick_label_style(const Axes *axes, Align align) {
    return (TextStyle){0.9 * axes->font_size, axes->foreground, align};
}

static TextStyle title_style(const Axes *axes) {
    return (TextStyle){axes->font_size, axes->foreground, ALIGN_CENTRE};
}

static double max_label_width(const Axes *axes, const Ticks *ticks) {
    double max_width = 0;
    for (int i = 0; i < ticks->count; i++)
        max_width =
            scalar_max(max_width, text_width(ticks->labels[i], tick_label_style(axes, ALIGN_LEFT)));
    return max_width;
}

static double title_height(const Axes *axes, const char *name, double width) {
    return name ? text_draw_paragraph(NULL, name, (Rect){.width = width}, title_style(axes)) : 0;
}

static double tick_labels_height(const Axes *axes) {
    return axes->font_size * (axes->hides_x_labels ? 0.4 : LABEL_GAP + 0.9);
}

Margins axes_margins(const Axes *axes) {
    double em = axes->font_size;
    Margins margins = {.top = em / 2, .right = em / 4};
    margins.left = title_height(axes, axes->y_name, axes->area.height) + TITLE_GAP * em +
                   max_label_width(axes, &axes->y) + LABEL_GAP * em;
    margins.bottom = tick_labels_height(axes) + title_height(axes, axes->x_name, axes->area.width);
    if (axes->x.count) {
        int last = axes->x.count - 1;
        double end = axes_to_page(axes, (Point){axes->x.values[last], 0}).x +
                     text_width(axes->x.labels[last], tick_label_style(axes, ALIGN_LEFT)) / 2;
        margins.right = scalar_max(margins.right, end - axes->area.x - axes->area.width);
    }
    return margins;
}

void axes_choose_x_ticks(Axes *axes, double low, double high, bool extend) {
    double em = axes->font_size, target = scalar_clamp(axes->area.width / (3.5 * em), 3, 10);
    const Ticks *x = &axes->x;
    do {
        axes->x = ticks_choose(low, high, target, extend);
        target /= 1.3;
    } while (target >= 1 &&
             max_label_width(axes, x) + em > axes->area.width * x->step / (x->high - x->low));
}

void axes_choose_y_ticks(Axes *axes, double low, double high, bool extend) {
    axes->y = ticks_choose(low, high,
                           scalar_clamp(axes->area.height / (1.9 * axes->font_size), 2, 8), extend);
}

Point axes_to_page(const Axes *axes, Point value) {
    const Ticks *x = &axes->x, *y = &axes->y;
    return (Point){axes->area.x + axes->area.width * ((value.x - x->low) / (x->high - x->low)),
                   axes->area.y + axes->area.height * ((y->high - value.y) / (y->high - y->low))};
}

void axes_draw_grid(cairo_t *cr, const Axes *axes) {
    Rect area = axes->area;
    pen_set(cr, vec3_lerp(axes->foreground, vec3_sub(BACKGROUND_COLOR, axes->foreground), 0.98),
            0.7 * AXIS_WIDTH * axes->font_size, DASH_NONE);
    for (int i = 0; i < axes->y.count; i++) {
        double y = axes_to_page(axes, (Point){0, axes->y.values[i]}).y;
        pen_line(cr, (Point){area.x, y}, (Point){area.x + area.width, y});
    }
}

static void draw_y_title(cairo_t *cr, const Axes *axes, double left) {
    cairo.save(cr);
    cairo.translate(cr, left, axes->area.y + axes->area.height);
    cairo.rotate(cr, -PI / 2);
    text_draw_paragraph(cr, axes->y_name, (Rect){.width = axes->area.height}, title_style(axes));
    cairo.restore(cr);
}

void axes_draw(cairo_t *cr, const Axes *axes, double left) {
    Rect area = axes->area;
    double em = axes->font_size, bottom = area.y + area.height,
           digit_height = 0.9 * em * CAP_HEIGHT;
    pen_set(cr, axes->foreground, AXIS_WIDTH * em, DASH_NONE);
    pen_rectangle(cr, area);
    cairo.stroke(cr);
    for (int i = 0; i < axes->x.count; i++) {
        double x = axes_to_page(axes, (Point){axes->x.values[i], 0}).x;
        pen_line(cr, (Point){x, bottom}, (Point){x, bottom + TICK_LENGTH * em});
        if (!axes->hides_x_labels)
            text_draw(cr, axes->x.labels[i], (Point){x, bottom + LABEL_GAP * em + digit_height},
                      tick_label_style(axes, ALIGN_CENTRE));
    }
    for (int i = 0; i < axes->y.count; i++) {
        double y = axes_to_page(axes, (Point){0, axes->y.values[i]}).y;
        pen_line(cr, (Point){area.x, y}, (Point){area.x - TICK_LENGTH * em, y});
        text_draw(cr, axes->y.labels[i], (Point){area.x - LABEL_GAP * em, y + digit_height / 2},
                  tick_label_style(axes, ALIGN_RIGHT));
    }
    if (axes->x_name)
        text_draw_paragraph(cr, axes->x_name,
                            (Rect){area.x, bottom + tick_labels_height(axes), area.width},
                            title_style(axes));
    if (axes->y_name)
        draw_y_title(cr, axes, left);
}
