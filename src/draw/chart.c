// Chooses a chart's limits and ticks, and lays it out.
#include "draw/chart_data.h"

// The share of an axis that keeps lines off the frame.
#define PADDING 0.04

static void extend_limits(Limits *limits, double value) {
    if (isfinite(value))
        *limits = limits->is_given ? (Limits){true, scalar_min(limits->low, value),
                                              scalar_max(limits->high, value)}
                                   : (Limits){true, value, value};
}

static Limits pad(Limits limits, AxisScale scale, double share) {
    if (scale != SCALE_LOG) {
        double padding = share * (limits.high - limits.low);
        return (Limits){true, limits.low - padding, limits.high + padding};
    }
    double factor = limits.high > (1 + 1e-6) * limits.low
                        ? exp(share * (log(limits.high) - log(limits.low)))
                        : 2;
    return (Limits){true, limits.low / factor, limits.high * factor};
}

static Limits widen_linear(Limits y, double min_span) {
    // An axis that comes near zero reads better from zero.
    if (y.low > 0 && y.low < y.high / 3)
        y.low = 0;
    double size = scalar_max(fabs(y.low), fabs(y.high)), middle = (y.low + y.high) / 2;
    if (y.high - y.low < 1e-6 * size)
        y = (Limits){true, middle - size / 10, middle + size / 10};
    if (y.high - y.low < min_span)
        y = (Limits){true, middle - min_span, middle + min_span};
    if (y.high == y.low)
        y.high = 1;
    return y;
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
    Limits shown_x = chart->x.is_given ? chart->x : pad(*x, chart->x_scale, has_markers * PADDING);
    // A logarithmic axis that was to start at zero starts with the data.
    if (chart->x_scale == SCALE_LOG && shown_x.low <= 0)
        shown_x.low = x->low;
    *x = shown_x;
    *y = chart->y.is_given
             ? chart->y
             : pad(chart->y_scale == SCALE_LOG ? *y : widen_linear(*y, chart->min_span),
                   chart->y_scale, PADDING);
}

static double legend_height(const Chart *chart, Rect area, ChartView view) {
    return view.hides_legend
               ? 0
               : legend_draw(NULL, &chart->legend, area, view.font_size, view.foreground);
}

// The ticks depend on the area, and the area on the tick labels, so this iterates.
static Axes compute_layout(const Chart *chart, Rect rect, ChartView view, Margins *margins) {
    Axes axes = {.x_name = view.hides_x ? NULL : chart->x_name,
                 .y_name = chart->y_name,
                 .x_scale = chart->x_scale,
                 .y_scale = chart->y_scale,
                 .categories = chart->categories,
                 .hides_x_labels = view.hides_x,
                 .font_size = view.font_size,
                 .foreground = view.foreground};
    Limits x, y;
    find_limits(chart, &x, &y);
    *margins = view.min_margins;
    for (int pass = 0; pass < 3; pass++) {
        axes.area = rect_inside(rect, *margins);
        axes_choose_x_ticks(&axes, x.low, x.high, false);
        axes_choose_y_ticks(&axes, y.low, y.high, false);
        Margins needed = axes_margins(&axes);
        needed.top += legend_height(chart, axes.area, view);
        *margins = (Margins){
            scalar_max(margins->left, needed.left), scalar_max(margins->right, needed.right),
            scalar_max(margins->top, needed.top), scalar_max(margins->bottom, needed.bottom)};
    }
    axes.area = rect_inside(rect, *margins);
    return axes;
}

Margins chart_margins(const Chart *chart, Rect rect, ChartView view) {
    Margins margins;
    compute_layout(chart, rect, view, &margins);
    return margins;
}

void chart_draw(cairo_t *cr, const Chart *chart, Rect rect, ChartView view) {
    Margins margins;
    Axes axes = compute_layout(chart, rect, view, &margins);
    cairo.save(cr);
    cairo.new_path(cr);
    axes_draw_grid(cr, &axes);
    chart_draw_bars(cr, chart, &axes, view.time);
    chart_draw_lines(cr, chart, &axes, view.time);
    axes_draw(cr, &axes, rect.x);
    if (!view.hides_legend)
        legend_draw(cr, &chart->legend, (Rect){axes.area.x, rect.y, axes.area.width},
                    view.font_size, view.foreground);
    cairo.restore(cr);
}

bool chart_drop_nonpositive(Chart *chart, Error *error) {
    size_t total = 0, dropped[2] = {0};
    for (size_t i = 0; i < chart->lines.count; i++) {
        Points *points = &chart->lines.items[i].points;
        size_t kept = 0;
        for (size_t j = 0; j < points->count; j++) {
            Point point = points->items[j];
            bool drops_x = chart->x_scale == SCALE_LOG && point.x <= 0;
            bool drops_y = chart->y_scale == SCALE_LOG && point.y <= 0;
            if (!isnan(point.y) &&
                (!chart->x.is_given || (point.x >= chart->x.low && point.x <= chart->x.high))) {
                total++;
                dropped[!drops_x] += drops_x || drops_y;
            }
            if (!drops_x)
                points->items[kept++] = (Point){point.x, drops_y ? NAN : point.y};
        }
        points->count = kept;
    }
    for (int axis = 0; axis < 2; axis++)
        if (dropped[axis])
            ARRAY_PUSH(chart->warnings,
                       chart_format(chart,
                                    "the logarithmic axis \"%s\" leaves out %zu of the %zu points, "
                                    "where it is zero or negative",
                                    axis ? chart->y_name : chart->x_name, dropped[axis], total));
    return !total || dropped[0] + dropped[1] < total ||
           FAIL(error, "\"%s\" is never positive, so a logarithmic axis cannot show it",
                dropped[1] ? chart->y_name : chart->x_name);
}

void chart_warn(const Chart *chart, const char *name, const Progress *progress) {
    for (size_t i = 0; i < chart->warnings.count; i++)
        progress_warn(progress, WARNING_ORDINARY, "%s: %s", name, chart->warnings.items[i]);
}

void chart_free(Chart *chart) {
    for (size_t i = 0; i < chart->lines.count; i++)
        free(chart->lines.items[i].points.items);
    for (size_t i = 0; i < chart->bars.count; i++) {
        free(chart->bars.items[i].times.items);
        free(chart->bars.items[i].heights.items);
    }
    free(chart->lines.items);
    free(chart->bars.items);
    free(chart->edges.items);
    free(chart->categories.items);
    free(chart->legend.items);
    free(chart->warnings.items);
    arena_free(&chart->texts);
    *chart = (Chart){0};
}
