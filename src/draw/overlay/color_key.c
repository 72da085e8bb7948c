#include "draw/overlay/color_key.h"

#include "draw/text.h"
#include "draw/ticks.h"

// In ems.
#define PADDING 0.5
#define BAR_WIDTH 0.9
#define MAX_BAR_LENGTH 15
#define LABEL_SIZE 0.9
#define LABEL_GAP 0.55
#define ROW_HEIGHT 1.35

#define CARD_OPACITY 0.92

void card_draw(cairo_t *cr, Rect rect, Theme theme) {
    if (!theme.has_cards && theme.layer)
        layer_erase(theme.layer, rect, 0.4 * theme.em);
    if (!theme.has_cards)
        return;
    double radius = 0.3 * theme.em;
    cairo.new_path(cr);
    for (int corner = 0; corner < 4; corner++)
        cairo.arc(cr, corner == 0 || corner == 3 ? rect.x + rect.width - radius : rect.x + radius,
                  corner < 2 ? rect.y + rect.height - radius : rect.y + radius, radius,
                  corner * PI / 2, (corner + 1) * PI / 2);
    cairo.set_source_rgba(cr, theme.background.x, theme.background.y, theme.background.z,
                          CARD_OPACITY);
    cairo.fill(cr);
}

// Draws the card, and returns what is inside its padding.
static Rect open_card(cairo_t *cr, Rect area, double width, double height, Theme theme) {
    double padding = PADDING * theme.em;
    Rect inner = {area.x + area.width - padding - width, area.y + (area.height - height) / 2, width,
                  height};
    card_draw(
        cr, (Rect){inner.x - padding, inner.y - padding, width + 2 * padding, height + 2 * padding},
        theme);
    return inner;
}

static void draw_categories(cairo_t *cr, const ColorKey *key, Rect area, Theme theme) {
    size_t count = key->categories.count,
           rows = count > MAX_LEGEND_ROWS ? MAX_LEGEND_ROWS + 1 : count;
    double inner_width = area.width - 2 * PADDING * theme.em;
    double em = scalar_min(theme.em, (area.height - 2 * PADDING * theme.em) /
                                         (ROW_HEIGHT * (double)(rows + 1)));
    char *others =
        text_format("%s%zu more", key->has_higher ? "over " : "", count - MAX_LEGEND_ROWS);
    TextStyle heading = text_fit(key->name, (TextStyle){em, theme.foreground}, inner_width);
    TextStyle style = {LABEL_SIZE * em, theme.foreground};
    double indent = 1.2 * em, width = text_width(key->name, heading);
    for (size_t i = 0; i < rows; i++) {
        const char *label = i < MAX_LEGEND_ROWS ? key->categories.items[i] : others;
        style = text_fit(label, style, inner_width - indent);
        width = scalar_max(width, indent + text_width(label, style));
    }
    Rect inner = open_card(cr, area, width, em * (ROW_HEIGHT * (double)rows + 1), theme);
    double baseline = inner.y + 0.8 * em;
    text_draw(cr, key->name, (Point){inner.x, baseline}, heading);
    for (size_t i = 0; i < rows; i++) {
        baseline += ROW_HEIGHT * em;
        text_draw(cr, i < MAX_LEGEND_ROWS ? key->categories.items[i] : others,
                  (Point){inner.x + indent, baseline}, style);
    }
    for (const Swatch *swatch = key->swatches.items; swatch < key->swatches.items + count;
         swatch++) {
        Point centre = {inner.x + 0.42 * em, inner.y +
                                                 (0.8 + ROW_HEIGHT * (swatch->place + 1)) * em -
                                                 CAP_HEIGHT * style.size / 2};
        // Hydrogen's white would be lost on paper.
        bool is_faint = vec3_distance(swatch->color, theme.background) < 0.3;
        if (swatch->place < MAX_LEGEND_ROWS)
            pen_dot(cr, centre, 0.42 * em, swatch->color, is_faint ? 0.05 * em : 0,
                    theme.foreground);
    }
    free(others);
}

// An end is pointed if there are values beyond it.
static void draw_gradient(cairo_t *cr, const ColorKey *key, Rect bar, Theme theme) {
    double bottom = bar.y + bar.height, middle = bar.x + bar.width / 2, tip = 0.7 * bar.width;
    const Point corners[] = {{bar.x, bar.y},
                             {middle, bar.y - (key->has_higher ? tip : 0)},
                             {bar.x + bar.width, bar.y},
                             {bar.x + bar.width, bottom},
                             {middle, bottom + (key->has_lower ? tip : 0)},
                             {bar.x, bottom}};
    cairo_pattern_t *gradient = cairo.pattern_create_linear(0, bottom, 0, bar.y);
    for (int stop = 0; stop < COLOR_MAP_STOPS; stop++) {
        double t = stop / (COLOR_MAP_STOPS - 1.0);
        Vec3 color = color_map_at(key->map, t);
        cairo.pattern_add_color_stop_rgb(gradient, t, color.x, color.y, color.z);
    }
    pen_polyline(cr, corners, COUNT_OF(corners));
    cairo.close_path(cr);
    cairo.set_source(cr, gradient);
    cairo.fill_preserve(cr);
    cairo.pattern_destroy(gradient);
    pen_set(cr, theme.foreground, 0.05 * theme.em, DASH_NONE);
    cairo.stroke(cr);
}

static void draw_bar(cairo_t *cr, const ColorKey *key, Rect area, Theme theme) {
    theme.em = scalar_min(theme.em, area.height / 9);
    double em = theme.em, ends = 0.7 * em, fixed_width = (BAR_WIDTH + LABEL_GAP + 0.4 + 1) * em;
    double height = scalar_clamp(area.height - 2 * PADDING * em, 3 * ends, MAX_BAR_LENGTH * em);
    AxisUnit unit = key->given_unit.size > 0
                        ? key->given_unit
                        : axis_unit_choose(key->unit, fmax(fabs(key->low), fabs(key->high)));
    double low = key->low / unit.size, high = key->high / unit.size;
    Ticks ticks = ticks_choose(low, high, scalar_clamp(height / (2.2 * em), 2, 6), false);
    TextStyle style = {LABEL_SIZE * em, theme.foreground};
    double label_width = 0,
           max_label_width = scalar_max(area.width - 2 * PADDING * em - fixed_width, em);
    for (int i = 0; i < ticks.count; i++) {
        style = text_fit(ticks.labels[i], style, max_label_width);
        label_width = scalar_max(label_width, text_width(ticks.labels[i], style));
    }
    Rect inner = open_card(cr, area, fixed_width + label_width, height, theme);
    Rect bar = {inner.x, inner.y + ends, BAR_WIDTH * em, height - 2 * ends};
    draw_gradient(cr, key, bar, theme);
    for (int i = 0; i < ticks.count; i++) {
        Point at = {bar.x + bar.width,
                    bar.y + bar.height * ((high - ticks.values[i]) / (high - low))};
        pen_set(cr, theme.foreground, 0.05 * em, DASH_NONE);
        pen_line(cr, at, (Point){at.x + 0.3 * em, at.y});
        text_draw(cr, ticks.labels[i],
                  (Point){at.x + LABEL_GAP * em, at.y + CAP_HEIGHT * style.size / 2}, style);
    }
    TextStyle name = {em, theme.foreground, ALIGN_CENTRE, .upward = true};
    char *label = axis_unit_label(key->name, unit);
    text_draw(cr, label, (Point){inner.x + inner.width - DESCENT * em, inner.y + height / 2},
              text_fit(label, name, height));
    free(label);
}

static bool is_drawn(const ColorKey *key) {
    return key->name && (key->is_categorical ? key->categories.count > 0 : key->low < key->high);
}

void color_key_draw(cairo_t *cr, const ColorKey *first, Rect area, Theme theme) {
    int count = 0;
    for (const ColorKey *key = first; key; key = key->next)
        count += is_drawn(key);
    double gap = PADDING * theme.em;
    if (count > 1)
        area.height = (area.height - (count - 1) * gap) / count;
    for (const ColorKey *key = first; key; key = key->next) {
        if (!is_drawn(key))
            continue;
        (key->is_categorical ? draw_categories : draw_bar)(cr, key, area, theme);
        area.y += area.height + gap;
    }
}

void color_key_free(ColorKey *key) {
    if (key->next)
        color_key_free(key->next);
    free(key->next);
    free(key->name);
    text_list_free(&key->categories);
    free(key->swatches.items);
    *key = (ColorKey){0};
}
