#include "draw/chart.h"

// Points closer than this in x, in ems, are decimated to their first, last, minimum and maximum
// (M4).
#define DECIMATION_WIDTH 0.02

static void extend_limits(Limits *limits, double value) {
    if (isfinite(value))
        *limits = limits->is_given ? (Limits){true, scalar_min(limits->low, value),
                                              scalar_max(limits->high, value)}
                                   : (Limits){true, value, value};
}

static void find_limits(const Chart *chart, Limits *x, Limits *y) {
    *x = *y = (Limits){0};
    bool has_markers = false;
    for (size_t i = 0; i < chart->lines.count; i++) {
        const Points *points = &chart->lines.items[i].points;
        has_markers |= chart->lines.items[i].stroke.dot > 0;
        for (size_t j = 0; j < points->count; j++) {
            Point point = points->items[j];
            extend_limits(x, point.x);
            if (!chart->x.is_given || (point.x >= chart->x.low && point.x <= chart->x.high))
                extend_limits(y, point.y);
        }
    }
    // An axis that comes near zero reads better from zero.
    if (y->low > 0 && y->low < y->high / 3)
        y->low = 0;
    double size = scalar_max(fabs(y->low), fabs(y->high)), middle = (y->low + y->high) / 2;
    if (y->high - y->low < 1e-6 * size)
        *y = (Limits){true, middle - size / 10, middle + size / 10};
    if (y->high - y->low < chart->min_span)
        *y = (Limits){true, middle - chart->min_span, middle + chart->min_span};
    if (y->high == y->low)
        y->high = 1;
    // Padding keeps lines off the frame.
    double y_padding = 0.04 * (y->high - y->low),
           x_padding = has_markers ? 0.04 * (x->high - x->low) : 0;
    *x = chart->x.is_given ? chart->x : (Limits){true, x->low - x_padding, x->high + x_padding};
    *y = chart->y.is_given ? chart->y : (Limits){true, y->low - y_padding, y->high + y_padding};
}

static double legend_height(const Chart *chart, Rect area, ChartStyle style) {
    return style.hides_legend
               ? 0
               : legend_draw(NULL, &chart->legend, area, style.font_size, style.foreground);
}

// The ticks depend on the area, and the area on the tick labels, so this iterates.
static Axes compute_layout(const Chart *chart, Rect rect, ChartStyle style, Margins *margins) {
    Axes axes = {.x_name = style.hides_x ? NULL : chart->x_name,
                 .y_name = chart->y_name,
                 .hides_x_labels = style.hides_x,
                 .font_size = style.font_size,
                 .foreground = style.foreground};
    Limits x, y;
    find_limits(chart, &x, &y);
    *margins = style.min_margins;
    for (int pass = 0; pass < 3; pass++) {
        axes.area = rect_inside(rect, *margins);
        axes_choose_x_ticks(&axes, x.low, x.high, false);
        axes_choose_y_ticks(&axes, y.low, y.high, false);
        Margins needed = axes_margins(&axes);
        needed.top += legend_height(chart, axes.area, style);
        *margins = (Margins){
            scalar_max(margins->left, needed.left), scalar_max(margins->right, needed.right),
            scalar_max(margins->top, needed.top), scalar_max(margins->bottom, needed.bottom)};
    }
    axes.area = rect_inside(rect, *margins);
    return axes;
}

Margins chart_margins(const Chart *chart, Rect rect, ChartStyle style) {
    Margins margins;
    compute_layout(chart, rect, style, &margins);
    return margins;
}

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

static void draw_markers(cairo_t *cr, LineStyle stroke, const Points *transformed,
                         ChartStyle style) {
    for (size_t i = 0; i < transformed->count; i++) {
        bool is_last = i + 1 == transformed->count;
        bool is_isolated = (!i || isnan(transformed->items[i - 1].y)) &&
                           (is_last || isnan(transformed->items[i + 1].y));
        LineStyle marker = stroke;
        if (marker.dot == 0 && (is_isolated || (is_last && isfinite(style.until))))
            marker.dot = 0.27;
        if (!isnan(transformed->items[i].y))
            line_style_draw_marker(cr, marker, transformed->items[i], style.font_size);
    }
}

void chart_draw(cairo_t *cr, const Chart *chart, Rect rect, ChartStyle style) {
    Margins margins;
    Axes axes = compute_layout(chart, rect, style, &margins);
    double em = style.font_size;
    cairo.save(cr);
    cairo.new_path(cr);
    axes_draw_grid(cr, &axes);
    cairo.save(cr);
    pen_rectangle(cr, axes.area);
    cairo.clip(cr);
    Points transformed = {0};
    for (size_t i = 0; i < chart->lines.count; i++) {
        const ChartLine *line = &chart->lines.items[i];
        transform_points(&axes, &line->points, style.until, &transformed);
        decimate(&transformed, DECIMATION_WIDTH * em);
        pen_set(cr, line->stroke.color, line->stroke.width * em, line->stroke.dash);
        pen_polyline(cr, transformed.items, transformed.count);
        cairo.stroke(cr);
        draw_markers(cr, line->stroke, &transformed, style);
    }
    free(transformed.items);
    cairo.restore(cr);
    axes_draw(cr, &axes, rect.x);
    if (!style.hides_legend)
        legend_draw(cr, &chart->legend, (Rect){axes.area.x, rect.y, axes.area.width}, em,
                    style.foreground);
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

void chart_free(Chart *chart) {
    for (size_t i = 0; i < chart->lines.count; i++)
        free(chart->lines.items[i].points.items);
    free(chart->lines.items);
    free(chart->legend.items);
    arena_free(&chart->texts);
    *chart = (Chart){0};
}
