#include "draw/chart.h"

// Points closer than this in x, in ems, are thinned to their highest and lowest.
#define FINEST_DETAIL 0.02

static void include(Limits *limits, double value) {
    if (isfinite(value))
        *limits = limits->is_given ? (Limits){true, scalar_min(limits->low, value),
                                              scalar_max(limits->high, value)}
                                   : (Limits){true, value, value};
}

static void find_limits(const Chart *chart, Limits *x, Limits *y) {
    *x = *y = (Limits){0};
    bool has_dots = false;
    for (size_t i = 0; i < chart->lines.count; i++) {
        const Points *points = &chart->lines.items[i].points;
        has_dots |= chart->lines.items[i].stroke.dot > 0;
        for (size_t j = 0; j < points->count; j++) {
            Point point = points->items[j];
            include(x, point.x);
            if (!chart->x.is_given || (point.x >= chart->x.low && point.x <= chart->x.high))
                include(y, point.y);
        }
    }
    // A scale that comes near zero reads better from zero.
    if (y->low > 0 && y->low < y->high / 3)
        y->low = 0;
    double size = scalar_max(fabs(y->low), fabs(y->high)), middle = (y->low + y->high) / 2;
    if (y->high - y->low < 1e-6 * size)
        *y = (Limits){true, middle - size / 10, middle + size / 10};
    if (y->high - y->low < chart->least_span)
        *y = (Limits){true, middle - chart->least_span, middle + chart->least_span};
    if (y->high == y->low)
        y->high = 1;
    // Lines keep off the frame.
    double room = 0.04 * (y->high - y->low), side = has_dots ? 0.04 * (x->high - x->low) : 0;
    *x = chart->x.is_given ? chart->x : (Limits){true, x->low - side, x->high + side};
    *y = chart->y.is_given ? chart->y : (Limits){true, y->low - room, y->high + room};
}

static double legend_height(const Chart *chart, Rect area, ChartStyle style) {
    return style.hides_legend ? 0
                              : legend_draw(NULL, &chart->legend, area, style.font_size, style.ink);
}

// The ticks depend on the area, and the area on the ticks' numbers, so it goes round a few times.
static Scales lay_out(const Chart *chart, Rect rect, ChartStyle style, Margins *margins) {
    Scales scales = {.x_name = style.hides_x ? NULL : chart->x_name,
                     .y_name = chart->y_name,
                     .hides_x_numbers = style.hides_x,
                     .font_size = style.font_size,
                     .ink = style.ink};
    Limits x, y;
    find_limits(chart, &x, &y);
    *margins = style.least;
    for (int round = 0; round < 3; round++) {
        scales.area = rect_inside(rect, *margins);
        scales_choose_x(&scales, x.low, x.high, false);
        scales_choose_y(&scales, y.low, y.high, false);
        Margins needed = scales_margins(&scales);
        needed.top += legend_height(chart, scales.area, style);
        *margins = (Margins){
            scalar_max(margins->left, needed.left), scalar_max(margins->right, needed.right),
            scalar_max(margins->top, needed.top), scalar_max(margins->bottom, needed.bottom)};
    }
    scales.area = rect_inside(rect, *margins);
    return scales;
}

Margins chart_margins(const Chart *chart, Rect rect, ChartStyle style) {
    Margins margins;
    lay_out(chart, rect, style, &margins);
    return margins;
}

// cairo's coordinates overflow at a few million.
static Point place(const Scales *scales, Point value) {
    Point at = scales_place(scales, value);
    double reach = 100 * (scales->area.width + scales->area.height);
    return isnan(at.y)
               ? at
               : (Point){scalar_clamp(at.x, -reach, reach), scalar_clamp(at.y, -reach, reach)};
}

static void place_points(const Scales *scales, const Points *values, double until, Points *placed) {
    placed->count = 0;
    for (size_t i = 0; i < values->count; i++) {
        Point value = values->items[i];
        if (value.x > until && i > 0)
            ARRAY_PUSH(*placed, place(scales, (Point){until, points_value_at(values, until)}));
        if (value.x > until)
            break;
        ARRAY_PUSH(*placed, place(scales, value));
    }
}

static void thin(Points *points, double detail) {
    Point *items = points->items;
    size_t kept = 0;
    for (size_t first = 0, end; first < points->count; first = end) {
        size_t low = first, high = first;
        for (end = first + 1; end < points->count && items[end].x - items[first].x < detail &&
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

static void draw_dots(cairo_t *cr, Stroke stroke, const Points *placed, ChartStyle style) {
    for (size_t i = 0; i < placed->count; i++) {
        bool is_last = i + 1 == placed->count;
        bool is_alone =
            (!i || isnan(placed->items[i - 1].y)) && (is_last || isnan(placed->items[i + 1].y));
        Stroke mark = stroke;
        if (mark.dot == 0 && (is_alone || (is_last && isfinite(style.until))))
            mark.dot = 0.27;
        if (!isnan(placed->items[i].y))
            stroke_draw_dot(cr, mark, placed->items[i], style.font_size);
    }
}

void chart_draw(cairo_t *cr, const Chart *chart, Rect rect, ChartStyle style) {
    Margins margins;
    Scales scales = lay_out(chart, rect, style, &margins);
    double em = style.font_size;
    cairo.save(cr);
    cairo.new_path(cr);
    scales_draw_grid(cr, &scales);
    cairo.save(cr);
    pen_rectangle(cr, scales.area);
    cairo.clip(cr);
    Points placed = {0};
    for (size_t i = 0; i < chart->lines.count; i++) {
        const ChartLine *line = &chart->lines.items[i];
        place_points(&scales, &line->points, style.until, &placed);
        thin(&placed, FINEST_DETAIL * em);
        pen_set(cr, line->stroke.color, line->stroke.width * em, line->stroke.dash);
        pen_trace(cr, placed.items, placed.count);
        cairo.stroke(cr);
        draw_dots(cr, line->stroke, &placed, style);
    }
    free(placed.items);
    cairo.restore(cr);
    scales_draw(cr, &scales, rect.x);
    if (!style.hides_legend)
        legend_draw(cr, &chart->legend, (Rect){scales.area.x, rect.y, scales.area.width}, em,
                    style.ink);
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
