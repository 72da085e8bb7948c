// A histogram's bars. Several sets are translucent and outlined, or side by side for categories.
#include "draw/chart_data.h"

// The share of a category's bin that its bars take.
#define CATEGORY_FILL 0.76

// In ems.
#define OVERFLOW_MARK 0.3

// Heights are interpolated linearly between the two rows around the time.
typedef struct {
    const double *before, *after;
    double fraction;
} RowPair;

static RowPair rows_at(const ChartBars *bars, size_t bins, double time) {
    const double *times = bars->times.items;
    size_t before = 0, after = bars->times.count - 1;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(times[middle] <= time ? &before : &after) = middle;
    }
    double fraction = after > before ? (time - times[before]) / (times[after] - times[before]) : 0;
    return (RowPair){bars->heights.items + before * bins, bars->heights.items + after * bins,
                     scalar_clamp(fraction, 0, 1)};
}

static double height_of(RowPair rows, size_t bin) {
    return rows.before[bin] + rows.fraction * (rows.after[bin] - rows.before[bin]);
}

// It is cut off at the frame.
static Rect bar_rect(const Chart *chart, const Axes *axes, size_t set, size_t bin, double height) {
    double low = chart->edges.items[bin], high = chart->edges.items[bin + 1];
    if (chart->categories.count) {
        double width = CATEGORY_FILL / (double)chart->bars.count;
        low += (1 - CATEGORY_FILL) / 2 + width * (double)set;
        high = low + width;
    }
    Point corner =
        axes_to_page(axes, (Point){low, scalar_clamp(height, axes->y.low, axes->y.high)});
    Point opposite = axes_to_page(axes, (Point){high, axes->y.low});
    return (Rect){corner.x, corner.y, opposite.x - corner.x, opposite.y - corner.y};
}

static void draw_set(cairo_t *cr, const Chart *chart, const Axes *axes, size_t set, double time) {
    const ChartBars *bars = &chart->bars.items[set];
    size_t bins = chart->edges.count - 1;
    RowPair rows = rows_at(bars, bins, time);
    bool is_overlaid = chart->bars.count > 1 && !chart->categories.count;
    double em = axes->font_size, bottom = axes->area.y + axes->area.height;
    Vec3 color = bars->stroke.color;
    Points outline = {0};
    for (size_t bin = 0; bin < bins; bin++) {
        Rect bar = bar_rect(chart, axes, set, bin, height_of(rows, bin));
        if (!bin || chart->categories.count)
            ARRAY_PUSH(outline, (Point){bar.x, bottom});
        ARRAY_PUSH(outline, (Point){bar.x, bar.y});
        ARRAY_PUSH(outline, (Point){bar.x + bar.width, bar.y});
        if (bin + 1 == bins || !is_overlaid)
            ARRAY_PUSH(outline, (Point){bar.x + bar.width, bottom});
    }
    pen_polyline(cr, outline.items, outline.count);
    cairo.set_source_rgba(cr, color.x, color.y, color.z,
                          is_overlaid ? 0.36 / (double)chart->bars.count : 0.55);
    cairo.fill_preserve(cr);
    pen_set(cr, color, (is_overlaid ? bars->stroke.width : 0.06) * em, bars->stroke.dash);
    cairo.stroke(cr);
    free(outline.items);
    // As on a colour bar, a pointed end marks what goes beyond the axis.
    for (size_t bin = 0; bin < bins; bin++) {
        if (height_of(rows, bin) <= axes->y.high)
            continue;
        Rect bar = bar_rect(chart, axes, set, bin, axes->y.high);
        double middle = bar.x + bar.width / 2, size = OVERFLOW_MARK * em;
        pen_polyline(
            cr,
            (Point[]){{middle - size, bar.y}, {middle, bar.y - 1.5 * size}, {middle + size, bar.y}},
            3);
        cairo.fill(cr);
    }
}

void chart_draw_bars(cairo_t *cr, const Chart *chart, const Axes *axes, double time) {
    for (size_t set = 0; set < chart->bars.count; set++)
        draw_set(cr, chart, axes, set, time);
}
