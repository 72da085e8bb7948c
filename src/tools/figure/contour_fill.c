// Bands are painted from the highest level down, each over the last.
#include "tools/figure/contour_fill.h"

enum { TARGET_BANDS = 14, MAX_BANDS = 26 };

// In ems.
#define BAR_WIDTH 0.9
#define CONTOUR_WIDTH 0.04

ContourBands contour_fill_bands(double low, double high) {
    double span = scalar_max(high - low, scalar_max(1e-6 * fabs(low), 1e-200));
    double step = ticks_round_up(span / TARGET_BANDS), finer = ticks_round_up(step / 2.6);
    // The inside should show a few contours too.
    if (low < 0 && -low < 3 * step && span / finer < MAX_BANDS)
        step = finer;
    ContourBands bands = {step, (int)floor(low / step + 1e-3), (int)ceil(high / step - 1e-3)};
    bands.end += bands.end <= bands.first;
    return bands;
}

// Diverging colour map: each side darkens away from the surface.
static Vec3 band_color(ContourBands bands, int band) {
    static const Vec3 inside[] = {{0.74, 0.85, 0.94}, {0.4, 0.64, 0.83}, {0.13, 0.4, 0.67}};
    static const Vec3 outside[] = {{1, 0.97, 0.91}, {0.99, 0.8, 0.54}, {0.87, 0.5, 0.17}};
    const Vec3 *ramp = band < 0 ? inside : outside;
    double t = band < 0 ? (-1.0 - band) / scalar_max(-1.0 - bands.first, 3)
                        : band / scalar_max(bands.end - 1.0, 3);
    return t < 0.5 ? vec3_lerp(ramp[0], ramp[1], 2 * t) : vec3_lerp(ramp[1], ramp[2], 2 * t - 1);
}

static void set_contour_pen(cairo_t *cr, ContourBands bands, int level, double em) {
    if (level == 0)
        pen_set(cr, FOREGROUND_COLOR, ZERO_CONTOUR_WIDTH * em, DASH_NONE);
    else
        pen_set(cr, vec3_scale(band_color(bands, level - (level < 0)), 0.62), CONTOUR_WIDTH * em,
                DASH_NONE);
}

void contour_fill_trace(cairo_t *cr, const ScalarGrid *grid, double level, Rect area,
                        double overshoot) {
    Points loops = {0};
    contour_trace(grid, level, &loops);
    double right = grid->columns - 1, top = grid->rows - 1;
    for (size_t i = 0; i < loops.count; i++) {
        Point at = loops.items[i];
        // Where a loop closes outside the grid, its stroke must fall outside the clip.
        loops.items[i] = (Point){
            area.x + area.width * at.x / right + overshoot * ((at.x > right) - (at.x < 0)),
            area.y + area.height * (1 - at.y / top) - overshoot * ((at.y > top) - (at.y < 0))};
    }
    pen_polyline(cr, loops.items, loops.count);
    free(loops.items);
}

void contour_fill_draw(cairo_t *cr, ContourBands bands, const ScalarGrid *grid, Rect area,
                       double font_size) {
    cairo.save(cr);
    pen_rectangle(cr, area);
    cairo.clip(cr);
    pen_color(cr, band_color(bands, bands.end - 1));
    cairo.paint(cr);
    cairo.set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    double overshoot = ZERO_CONTOUR_WIDTH * font_size;
    for (int level = bands.end - 1; level > bands.first; level--) {
        contour_fill_trace(cr, grid, level * bands.step, area, overshoot);
        pen_color(cr, band_color(bands, level - 1));
        cairo.fill_preserve(cr);
        set_contour_pen(cr, bands, level, font_size);
        if (level != 0)
            cairo.stroke(cr);
        cairo.new_path(cr);
    }
    cairo.restore(cr);
}

double contour_fill_draw_bar(cairo_t *cr, ContourBands bands, const char *name, double unit,
                             Rect bounds, double font_size) {
    bands.step /= unit;
    double em = font_size, band_height = bounds.height / (bands.end - bands.first), label_width = 0;
    double right = bounds.x + BAR_WIDTH * em, bottom = bounds.y + bounds.height;
    for (int band = bands.end - 1; cr && band >= bands.first; band--) {
        double top = bottom - band_height * (band + 1 - bands.first);
        pen_rectangle(cr, (Rect){bounds.x, top, BAR_WIDTH * em, bottom - top});
        pen_color(cr, band_color(bands, band));
        cairo.fill(cr);
        set_contour_pen(cr, bands, band + 1, em);
        pen_line(cr, (Point){bounds.x, top}, (Point){right, top});
    }
    Ticks ticks =
        ticks_choose(bands.first * bands.step, bands.end * bands.step,
                     scalar_min(bounds.height / (1.6 * em), bands.end - bands.first), false);
    TextStyle tick_style = {0.9 * em, FOREGROUND_COLOR, ALIGN_RIGHT},
              name_style = {em, FOREGROUND_COLOR, ALIGN_CENTRE};
    for (int i = 0; i < ticks.count; i++)
        label_width = scalar_max(label_width, text_width(ticks.labels[i], tick_style));
    double name_start = right + 0.55 * em + label_width + 0.45 * em;
    if (cr) {
        pen_set(cr, FOREGROUND_COLOR, 0.07 * em, DASH_NONE);
        pen_rectangle(cr, (Rect){bounds.x, bounds.y, BAR_WIDTH * em, bounds.height});
        cairo.stroke(cr);
        for (int i = 0; i < ticks.count; i++) {
            double y = bottom - band_height * (ticks.values[i] / bands.step - bands.first);
            pen_line(cr, (Point){right, y}, (Point){right + 0.3 * em, y});
            text_draw(
                cr, ticks.labels[i],
                (Point){right + 0.55 * em + label_width, y + tick_style.size * CAP_HEIGHT / 2},
                tick_style);
        }
        cairo.save(cr);
        cairo.translate(cr, name_start, bottom);
        cairo.rotate(cr, -PI / 2);
        text_draw_paragraph(cr, name, (Rect){.width = bounds.height}, name_style);
        cairo.restore(cr);
    }
    return name_start - bounds.x +
           text_draw_paragraph(NULL, name, (Rect){.width = bounds.height}, name_style);
}
