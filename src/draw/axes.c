#include "draw/axes.h"

// In ems.
#define TICK_LENGTH 0.35
#define LABEL_GAP 0.65
#define TITLE_GAP 0.45
#define AXIS_WIDTH 0.07
#define MINOR_TICK_LENGTH 0.2
#define MAX_UPRIGHT_LABEL 7

#define MIN_TITLE_SCALE 0.65

static TextStyle tick_label_style(const Axes *axes, Align align) {
    return (TextStyle){0.9 * axes->font_size, axes->foreground, align};
}

// It shrinks a little, if that keeps a long word such as an expression in one piece.
static TextStyle title_style(const Axes *axes, const char *name, double width) {
    TextStyle style = {axes->font_size, axes->foreground, ALIGN_CENTRE}, fitted = style;
    for (; *name; name += strspn(name, " ")) {
        char *word = text_format("%.*s", (int)strcspn(name, " "), name);
        fitted = text_fit(word, fitted, 0.99 * width);
        name += strlen(word);
        free(word);
    }
    return fitted.size >= MIN_TITLE_SCALE * style.size ? fitted : style;
}

static double max_label_width(const Axes *axes, const Ticks *ticks) {
    double max_width = 0;
    for (int i = 0; i < ticks->count; i++)
        max_width =
            scalar_max(max_width, text_width(ticks->labels[i], tick_label_style(axes, ALIGN_LEFT)));
    return max_width;
}

static double title_height(const Axes *axes, const char *name, double width) {
    return name ? text_draw_paragraph(NULL, name, (Rect){.width = width},
                                      title_style(axes, name, width))
                : 0;
}

static double category_pitch(const Axes *axes) {
    return axes->area.width / (double)axes->categories.count;
}

// Names that do not fit side by side are turned upright, and take this height. Otherwise it is 0.
static double upright_height(const Axes *axes) {
    double width = 0;
    for (size_t i = 0; i < axes->categories.count; i++)
        width = scalar_max(
            width, text_width(axes->categories.items[i], tick_label_style(axes, ALIGN_LEFT)));
    return width > 0 && width + 0.5 * axes->font_size > category_pitch(axes)
               ? scalar_min(width, MAX_UPRIGHT_LABEL * axes->font_size)
               : 0;
}

static double tick_labels_height(const Axes *axes) {
    double em = axes->font_size;
    return axes->hides_x_labels
               ? 0.4 * em
               : scalar_max(em * (LABEL_GAP + 0.9), LABEL_GAP * em + upright_height(axes));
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

static Ticks choose_ticks(AxisScale scale, double low, double high, double target, bool extend) {
    if (scale == SCALE_LOG)
        return ticks_choose_log(low, high, target);
    return ticks_choose(low, high, scale == SCALE_WHOLE ? scalar_min(target, high - low) : target,
                        extend);
}

// From 0 at its low end to 1 at its high one.
static double fraction_along(const Ticks *ticks, AxisScale scale, double value) {
    return scale == SCALE_LOG
               ? (log(value) - log(ticks->low)) / (log(ticks->high) - log(ticks->low))
               : (value - ticks->low) / (ticks->high - ticks->low);
}

static double min_x_tick_gap(const Axes *axes) {
    double gap = 1;
    for (int i = 1; i < axes->x.count; i++)
        gap = scalar_min(gap, fraction_along(&axes->x, axes->x_scale, axes->x.values[i]) -
                                  fraction_along(&axes->x, axes->x_scale, axes->x.values[i - 1]));
    return gap * axes->area.width;
}

void axes_choose_x_ticks(Axes *axes, double low, double high, bool extend) {
    if (axes->categories.count) {
        axes->x = (Ticks){low, high};
        return;
    }
    double em = axes->font_size, target = scalar_clamp(axes->area.width / (3.5 * em), 3, 10);
    do {
        axes->x = choose_ticks(axes->x_scale, low, high, target, extend);
        target /= 1.3;
    } while (target >= 1 && max_label_width(axes, &axes->x) + em > min_x_tick_gap(axes));
}

void axes_choose_y_ticks(Axes *axes, double low, double high, bool extend) {
    double rows = axes->area.height / axes->font_size;
    double target =
        axes->y_scale == SCALE_LOG ? scalar_max(rows / 1.4, 2) : scalar_clamp(rows / 1.9, 2, 8);
    axes->y = choose_ticks(axes->y_scale, low, high, target, extend);
}

Point axes_to_page(const Axes *axes, Point value) {
    return (Point){
        axes->area.x + axes->area.width * fraction_along(&axes->x, axes->x_scale, value.x),
        axes->area.y + axes->area.height * (1 - fraction_along(&axes->y, axes->y_scale, value.y))};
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
    text_draw_paragraph(cr, axes->y_name, (Rect){.width = axes->area.height},
                        title_style(axes, axes->y_name, axes->area.height));
    cairo.restore(cr);
}

static void draw_minor_ticks(cairo_t *cr, const Axes *axes) {
    Rect area = axes->area;
    double length = MINOR_TICK_LENGTH * axes->font_size, bottom = area.y + area.height;
    pen_set(cr, axes->foreground, 0.7 * AXIS_WIDTH * axes->font_size, DASH_NONE);
    for (int i = 0; i < axes->x.minor_count; i++) {
        double x = axes_to_page(axes, (Point){axes->x.minor_values[i], 0}).x;
        pen_line(cr, (Point){x, bottom}, (Point){x, bottom + length});
    }
    for (int i = 0; i < axes->y.minor_count; i++) {
        double y = axes_to_page(axes, (Point){0, axes->y.minor_values[i]}).y;
        pen_line(cr, (Point){area.x, y}, (Point){area.x - length, y});
    }
}

// If even upright names would overlap, only some are drawn.
static void draw_categories(cairo_t *cr, const Axes *axes) {
    double em = axes->font_size, pitch = category_pitch(axes), upright = upright_height(axes);
    double bottom = axes->area.y + axes->area.height, cap_height = 0.9 * em * CAP_HEIGHT;
    TextStyle style = tick_label_style(axes, upright > 0 ? ALIGN_RIGHT : ALIGN_CENTRE);
    style.upward = upright > 0;
    size_t stride = style.upward ? (size_t)ceil(0.9 * em / pitch) : 1;
    for (size_t i = 0; i < axes->categories.count; i += stride) {
        const char *name = axes->categories.items[i];
        double x = axes->area.x + pitch * ((double)i + 0.5);
        if (style.upward)
            text_draw(cr, name, (Point){x + cap_height / 2, bottom + TICK_LENGTH * em},
                      text_fit(name, style, upright));
        else
            text_draw(cr, name, (Point){x, bottom + LABEL_GAP * em + cap_height}, style);
    }
}

void axes_draw(cairo_t *cr, const Axes *axes, double left) {
    draw_minor_ticks(cr, axes);
    if (axes->categories.count)
        draw_categories(cr, axes);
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
                            title_style(axes, axes->x_name, area.width));
    if (axes->y_name)
        draw_y_title(cr, axes, left);
}
