#include "tools/figure/contour_fill.h"

enum { USUAL_BANDS = 14, MAX_BANDS = 26 };

// In ems.
#define BAR_WIDTH 0.9
#define CONTOUR_WIDTH 0.04

Bands bands_choose(double low, double high) {
    double span = scalar_max(high - low, scalar_max(1e-6 * fabs(low), 1e-200));
    double step = ticks_round_up(span / USUAL_BANDS), finer = ticks_round_up(step / 2.6);
    // The inside should show a few contours too.
    if (low < 0 && -low < 3 * step && span / finer < MAX_BANDS)
        step = finer;
    Bands bands = {step, (int)floor(low / step + 1e-3), (int)ceil(high / step - 1e-3)};
    bands.end += bands.end <= bands.first;
    return bands;
}

// Each side darkens steadily away from the surface.
static Vec3 band_color(Bands bands, int band) {
    static const Vec3 inside[] = {{0.74, 0.85, 0.94}, {0.4, 0.64, 0.83}, {0.13, 0.4, 0.67}};
    static const Vec3 outside[] = {{1, 0.97, 0.91}, {0.99, 0.8, 0.54}, {0.87, 0.5, 0.17}};
    const Vec3 *ramp = band < 0 ? inside : outside;
    double far = band < 0 ? (-1.0 - band) / scalar_max(-1.0 - bands.first, 3)
                          : band / scalar_max(bands.end - 1.0, 3);
    return far < 0.5 ? vec3_lerp(ramp[0], ramp[1], 2 * far)
                     : vec3_lerp(ramp[1], ramp[2], 2 * far - 1);
}

static void set_contour_pen(cairo_t *cr, Bands bands, int level, double em) {
    if (level == 0)
        pen_set(cr, INK, SURFACE_WIDTH * em, DASH_NONE);
    else
        pen_set(cr, vec3_scale(band_color(bands, level - (level < 0)), 0.62), CONTOUR_WIDTH * em,
                DASH_NONE);
}

void relief_trace(cairo_t *cr, const Relief *relief, double level, Rect area, double spill) {
    Points loops = {0};
    contour_trace(relief, level, &loops);
    double right = relief->columns - 1, top = relief->rows - 1;
    for (size_t i = 0; i < loops.count; i++) {
        Point at = loops.items[i];
        // Where a loop closes outside the relief, its stroke must stay out of sight.
        loops.items[i] =
            (Point){area.x + area.width * at.x / right + spill * ((at.x > right) - (at.x < 0)),
                    area.y + area.height * (1 - at.y / top) - spill * ((at.y > top) - (at.y < 0))};
    }
    pen_trace(cr, loops.items, loops.count);
    free(loops.items);
}

void bands_draw(cairo_t *cr, Bands bands, const Relief *relief, Rect area, double font_size) {
    cairo.save(cr);
    pen_rectangle(cr, area);
    cairo.clip(cr);
    pen_color(cr, band_color(bands, bands.end - 1));
    cairo.paint(cr);
    cairo.set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    double spill = SURFACE_WIDTH * font_size;
    for (int level = bands.end - 1; level > bands.first; level--) {
        relief_trace(cr, relief, level * bands.step, area, spill);
        pen_color(cr, band_color(bands, level - 1));
        cairo.fill_preserve(cr);
        set_contour_pen(cr, bands, level, font_size);
        if (level != 0)
            cairo.stroke(cr);
        cairo.new_path(cr);
    }
    cairo.restore(cr);
}

double bands_draw_bar(cairo_t *cr, Bands bands, const char *name, double unit, Rect room,
                      double font_size) {
    bands.step /= unit;
    double em = font_size, each = room.height / (bands.end - bands.first), widest = 0;
    double right = room.x + BAR_WIDTH * em, bottom = room.y + room.height;
    for (int band = bands.end - 1; cr && band >= bands.first; band--) {
        double top = bottom - each * (band + 1 - bands.first);
        pen_rectangle(cr, (Rect){room.x, top, BAR_WIDTH * em, bottom - top});
        pen_color(cr, band_color(bands, band));
        cairo.fill(cr);
        set_contour_pen(cr, bands, band + 1, em);
        pen_line(cr, (Point){room.x, top}, (Point){right, top});
    }
    Ticks ticks =
        ticks_choose(bands.first * bands.step, bands.end * bands.step,
                     scalar_min(room.height / (1.6 * em), bands.end - bands.first), false);
    TextStyle numbers = {0.9 * em, INK, ALIGN_RIGHT}, words = {em, INK, ALIGN_CENTRE};
    for (int i = 0; i < ticks.count; i++)
        widest = scalar_max(widest, lettering_width(ticks.labels[i], numbers));
    double name_start = right + 0.55 * em + widest + 0.45 * em;
    if (cr) {
        pen_set(cr, INK, 0.07 * em, DASH_NONE);
        pen_rectangle(cr, (Rect){room.x, room.y, BAR_WIDTH * em, room.height});
        cairo.stroke(cr);
        for (int i = 0; i < ticks.count; i++) {
            double y = bottom - each * (ticks.values[i] / bands.step - bands.first);
            pen_line(cr, (Point){right, y}, (Point){right + 0.3 * em, y});
            lettering_draw(cr, ticks.labels[i],
                           (Point){right + 0.55 * em + widest, y + numbers.size * CAP_HEIGHT / 2},
                           numbers);
        }
        cairo.save(cr);
        cairo.translate(cr, name_start, bottom);
        cairo.rotate(cr, -PI / 2);
        lettering_paragraph(cr, name, (Rect){.width = room.height}, words);
        cairo.restore(cr);
    }
    return name_start - room.x +
           lettering_paragraph(NULL, name, (Rect){.width = room.height}, words);
}
