#include "draw/axes.h"

// In ems.
#define TICK_LENGTH 0.35
#define NUMBER_GAP 0.65
#define NAME_GAP 0.45
#define RULE_WIDTH 0.07

static TextStyle number_style(const Scales *scales, Align align) {
    return (TextStyle){0.9 * scales->font_size, scales->ink, align};
}

static TextStyle name_style(const Scales *scales) {
    return (TextStyle){scales->font_size, scales->ink, ALIGN_CENTRE};
}

static double widest_number(const Scales *scales, const Ticks *ticks) {
    double widest = 0;
    for (int i = 0; i < ticks->count; i++)
        widest =
            scalar_max(widest, lettering_width(ticks->labels[i], number_style(scales, ALIGN_LEFT)));
    return widest;
}

static double name_height(const Scales *scales, const char *name, double room) {
    return name ? lettering_paragraph(NULL, name, (Rect){.width = room}, name_style(scales)) : 0;
}

static double numbers_height(const Scales *scales) {
    return scales->font_size * (scales->hides_x_numbers ? 0.4 : NUMBER_GAP + 0.9);
}

Margins scales_margins(const Scales *scales) {
    double em = scales->font_size;
    Margins margins = {.top = em / 2, .right = em / 4};
    margins.left = name_height(scales, scales->y_name, scales->area.height) + NAME_GAP * em +
                   widest_number(scales, &scales->y) + NUMBER_GAP * em;
    margins.bottom =
        numbers_height(scales) + name_height(scales, scales->x_name, scales->area.width);
    if (scales->x.count) {
        int last = scales->x.count - 1;
        double end = scales_place(scales, (Point){scales->x.values[last], 0}).x +
                     lettering_width(scales->x.labels[last], number_style(scales, ALIGN_LEFT)) / 2;
        margins.right = scalar_max(margins.right, end - scales->area.x - scales->area.width);
    }
    return margins;
}

void scales_choose_x(Scales *scales, double low, double high, bool widen) {
    double em = scales->font_size, wanted = scalar_clamp(scales->area.width / (3.5 * em), 3, 10);
    const Ticks *x = &scales->x;
    do {
        scales->x = ticks_choose(low, high, wanted, widen);
        wanted /= 1.3;
    } while (wanted >= 1 &&
             widest_number(scales, x) + em > scales->area.width * x->step / (x->high - x->low));
}

void scales_choose_y(Scales *scales, double low, double high, bool widen) {
    scales->y = ticks_choose(
        low, high, scalar_clamp(scales->area.height / (1.9 * scales->font_size), 2, 8), widen);
}

Point scales_place(const Scales *scales, Point value) {
    const Ticks *x = &scales->x, *y = &scales->y;
    return (Point){scales->area.x + scales->area.width * ((value.x - x->low) / (x->high - x->low)),
                   scales->area.y +
                       scales->area.height * ((y->high - value.y) / (y->high - y->low))};
}

void scales_draw_grid(cairo_t *cr, const Scales *scales) {
    Rect area = scales->area;
    pen_set(cr, vec3_lerp(scales->ink, vec3_sub(PAPER, scales->ink), 0.98),
            0.7 * RULE_WIDTH * scales->font_size, DASH_NONE);
    for (int i = 0; i < scales->y.count; i++) {
        double y = scales_place(scales, (Point){0, scales->y.values[i]}).y;
        pen_line(cr, (Point){area.x, y}, (Point){area.x + area.width, y});
    }
}

static void draw_y_name(cairo_t *cr, const Scales *scales, double left) {
    cairo.save(cr);
    cairo.translate(cr, left, scales->area.y + scales->area.height);
    cairo.rotate(cr, -PI / 2);
    lettering_paragraph(cr, scales->y_name, (Rect){.width = scales->area.height},
                        name_style(scales));
    cairo.restore(cr);
}

void scales_draw(cairo_t *cr, const Scales *scales, double left) {
    Rect area = scales->area;
    double em = scales->font_size, bottom = area.y + area.height, digits = 0.9 * em * CAP_HEIGHT;
    pen_set(cr, scales->ink, RULE_WIDTH * em, DASH_NONE);
    pen_rectangle(cr, area);
    cairo.stroke(cr);
    for (int i = 0; i < scales->x.count; i++) {
        double x = scales_place(scales, (Point){scales->x.values[i], 0}).x;
        pen_line(cr, (Point){x, bottom}, (Point){x, bottom + TICK_LENGTH * em});
        if (!scales->hides_x_numbers)
            lettering_draw(cr, scales->x.labels[i], (Point){x, bottom + NUMBER_GAP * em + digits},
                           number_style(scales, ALIGN_CENTRE));
    }
    for (int i = 0; i < scales->y.count; i++) {
        double y = scales_place(scales, (Point){0, scales->y.values[i]}).y;
        pen_line(cr, (Point){area.x, y}, (Point){area.x - TICK_LENGTH * em, y});
        lettering_draw(cr, scales->y.labels[i], (Point){area.x - NUMBER_GAP * em, y + digits / 2},
                       number_style(scales, ALIGN_RIGHT));
    }
    if (scales->x_name)
        lettering_paragraph(cr, scales->x_name,
                            (Rect){area.x, bottom + numbers_height(scales), area.width},
                            name_style(scales));
    if (scales->y_name)
        draw_y_name(cr, scales, left);
}
