// A chart's lines: decimated, cut off at a time, and with markers.
#include "draw/chart_data.h"

// Points closer than this in x, in ems, are decimated to their first, last, minimum and maximum
// (M4).
#define DECIMATION_WIDTH 0.02

// cairo's coordinates overflow at a few million.
static Point to_page(const Axes *axes, Point value) {
    Point at = axes_to_page(axes, value);
    double limit = 100 * (axes->area.width + axes->area.height);
    return isnan(at.y)
               ? at
               : (Point){scalar_clamp(at.x, -limit, limit), scalar_clamp(at.y, -limit, limit)};
}

static void transform_points(const Axes *axes, const Points *values, double until,
                             Points *transformed) {
    transformed->count = 0;
    for (size_t i = 0; i < values->count; i++) {
        Point value = values->items[i];
        if (value.x > until && i > 0)
            ARRAY_PUSH(*transformed, to_page(axes, (Point){until, points_value_at(values, until)}));
        if (value.x > until)
            break;
        ARRAY_PUSH(*transformed, to_page(axes, value));
    }
}

static void decimate(Points *points, double bucket_width) {
    Point *items = points->items;
    size_t kept = 0;
    for (size_t first = 0, end; first < points->count; first = end) {
        size_t low = first, high = first;
        for (end = first + 1; end < points->count && items[end].x - items[first].x < bucket_width &&
                              !isnan(items[end].y + items[first].y);
             end++) {
            low = items[end].y < items[low].y ? end : low;
            high = items[end].y > items[high].y ? end : high;
        }
        const size_t chosen[] = {first, low < high ? low : high, low < high ? high : low, end - 1};
        for (size_t i = 0; i < COUNT_OF(chosen); i++)
            if (!i || chosen[i] != chosen[i - 1])
                items[kept++] = items[chosen[i]];
    }
    points->count = kept;
}

static void draw_markers(cairo_t *cr, LineStyle stroke, const Points *transformed, double em,
                         bool is_live) {
    for (size_t i = 0; i < transformed->count; i++) {
        bool is_last = i + 1 == transformed->count;
        bool is_isolated = (!i || isnan(transformed->items[i - 1].y)) &&
                           (is_last || isnan(transformed->items[i + 1].y));
        LineStyle marker = stroke;
        if (marker.dot == 0 && (is_isolated || (is_last && is_live)))
            marker.dot = 0.27;
        if (!isnan(transformed->items[i].y))
            line_style_draw_marker(cr, marker, transformed->items[i], em);
    }
}

void chart_draw_lines(cairo_t *cr, const Chart *chart, const Axes *axes, double time) {
    double em = axes->font_size,
           until = isfinite(time) ? chart->x_origin + chart->x_rate * time : INFINITY;
    cairo.save(cr);
    pen_rectangle(cr, axes->area);
    cairo.clip(cr);
    Points transformed = {0};
    for (size_t i = 0; i < chart->lines.count; i++) {
        const ChartLine *line = &chart->lines.items[i];
        transform_points(axes, &line->points, until, &transformed);
        decimate(&transformed, DECIMATION_WIDTH * em);
        pen_set(cr, line->stroke.color, line->stroke.width * em, line->stroke.dash);
        pen_polyline(cr, transformed.items, transformed.count);
        cairo.stroke(cr);
        draw_markers(cr, line->stroke, &transformed, em, isfinite(time));
    }
    free(transformed.items);
    cairo.restore(cr);
}

double points_value_at(const Points *points, double x) {
    size_t after = 0;
    for (size_t end = points->count; after < end;) {
        size_t middle = (after + end) / 2;
        if (points->items[middle].x <= x)
            after = middle + 1;
        else
            end = middle;
    }
    if (after > 0 && points->items[after - 1].x == x)
        return points->items[after - 1].y;
    if (after == 0 || after == points->count)
        return NAN;
    Point from = points->items[after - 1], to = points->items[after];
    return from.y + (to.y - from.y) * (x - from.x) / (to.x - from.x);
}
