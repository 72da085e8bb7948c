// The SDF figure: contour plots of planar slices through the bodies' signed distance field, one for
// each run and time, on one colour scale.
#include "animation/overlay/color_by.h"
#include "animation/series/shown_units.h"
#include "draw/axis_unit.h"
#include "tools/figure/contour_fill.h"
#include "tools/figure/figure.h"
#include "tools/figure/sdf_grid.h"
#include "tools/figure/sdf_markers.h"
#include "tools/figure/time_selection.h"

enum { MAX_PANELS = 24, SAMPLES_ACROSS = 560 };

// In ems.
#define GAP 0.8
#define MIN_MARKED_SIZE 1.0 // smaller bodies get no markers

typedef struct {
    const char *caption;
    SdfBodies bodies;
    ScalarGrid grid;
    SdfMarkers markers;
} SdfPanel;

typedef struct {
    PageLayout *layout;
    ARRAY(SdfPanel) panels;
    SdfSlice slice;
    ContourBands bands;
    Legend legend;
    AxisUnit unit; // of every length
    const char *bar_name;
    size_t columns, rows;
    Axes axes;       // shared by all panels, except for the area's position
    Margins margins; // around each plot area, including its caption
    double bar_width;
} SdfFigure;

static const LegendEntry MARKER_STYLES[SDF_MARKER_KINDS] = {
    [SDF_MARKER_OFF_PLANE] = {"point sample off the plane",
                              {{0.1, 0.1, 0.1}, .dot = 0.22, .is_hollow = true}},
    [SDF_MARKER_VERTEX] = {"mesh vertex", {{0, 0.5, 0.36}, .dot = 0.27}},
    [SDF_MARKER_SAMPLE] = {"point sample", {{0.1, 0.1, 0.1}, .dot = 0.3}},
    [SDF_MARKER_INSIDE] = {"sample inside another body", {{0.8, 0.05, 0.45}, .dot = 0.36}},
};

// Emitted bodies do not exist at the start, so if most are missing then, show the end.
static bool choose_default_time(const Run *run, const BodySelection *selection, double *time,
                                Error *error) {
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, run, 0, error);
    size_t present = 0, total = 0;
    for (uint32_t id = 0; ok && id < run->desc.model.bodies.count; id++)
        if (body_selection_has(selection, &run->desc.model, id)) {
            total++;
            present += frame_find(&interpolator.frame, id) != NULL;
        }
    *time = 2 * present < total ? run->desc.end_time : *time;
    interpolator_free(&interpolator);
    return ok;
}

static bool add_panels(SdfFigure *figure, SweepCase *sweep_case, Error *error) {
    ParameterSweep *sweep = figure->layout->sweep;
    const Run *run = &sweep_case->run;
    BodySelection selection = {0};
    TimeSelection times = {0};
    bool ok = body_selection_find(sweep, &run->desc, &selection, error) &&
              time_selection_resolve(sweep, run, &times, error);
    bool is_single =
        ok && selection.count == 1 && selection.items->end == selection.items->first + 1;
    bool in_body_frame = is_single && !times.count;
    const char *body = is_single ? model_name(&run->desc.model, selection.items->first) : "";
    if (!times.count)
        ARRAY_PUSH(times, (SelectedTime){run->desc.start_time});
    if (ok && !in_body_frame && !time_selection_is_explicit(sweep->request))
        ok = choose_default_time(run, &selection, &times.items->time, error);
    for (size_t i = 0; ok && i < times.count; i++) {
        double time = times.items[i].time;
        const char *when =
            in_body_frame ? "in its own axes"
                          : sweep_format(sweep, "%s%s", shown_time_prefix(&run->desc),
                                         time_selection_format(sweep, run, time,
                                                               time_selection_decimals(&times)));
        SdfPanel panel = {sweep_format(sweep, "%s%s%s%s%s", sweep_case->label,
                                       *sweep_case->label ? ", " : "", body,
                                       in_body_frame ? " "
                                       : *body       ? ", "
                                                     : "",
                                       when)};
        ok = (figure->panels.count < MAX_PANELS ||
              FAIL(error, "a figure shows at most %d slices", MAX_PANELS)) &&
             sdf_bodies_read(&panel.bodies, run, &selection, time, in_body_frame, error);
        ARRAY_PUSH(figure->panels, panel);
    }
    if (ok && !in_body_frame)
        time_selection_describe(sweep, sweep_case, &times);
    free(selection.items);
    free(times.items);
    return ok;
}

static void sample_panels(SdfFigure *figure) {
    const ParameterSweep *sweep = figure->layout->sweep;
    const FigureRequest *request = sweep->request;
    SdfSlice *slice = &figure->slice;
    *slice = sdf_slice_choose(&figure->panels.items->bodies, request->slice,
                              sweep->cases.items->run.desc.scene.camera.up);
    for (size_t i = 0; i < figure->panels.count; i++)
        sdf_slice_include(slice, &figure->panels.items[i].bodies);
    sdf_slice_pad(slice);
    size_t count = figure->panels.count, per_run = count / sweep->cases.count;
    figure->columns = request->per_row            ? (size_t)request->per_row
                      : per_run == 3 || count > 4 ? 3
                                                  : 2;
    figure->columns = figure->columns < count ? figure->columns : count;
    figure->rows = (count + figure->columns - 1) / figure->columns;
    double low = INFINITY, high = -INFINITY, columns = (double)figure->columns;
    double ems_across = 0.75 * figure->layout->content.width / figure->layout->em / columns;
    for (SdfPanel *panel = figure->panels.items; panel < figure->panels.items + count; panel++) {
        panel->grid = sdf_grid_sample(slice, &panel->bodies, (int)(SAMPLES_ACROSS / sqrt(columns)),
                                      sweep->exec->cpu.pool);
        for (size_t i = 0; i < (size_t)panel->grid.columns * (size_t)panel->grid.rows; i++) {
            low = scalar_min(panel->grid.values[i], low);
            high = scalar_max(panel->grid.values[i], high);
        }
        if (!request->no_samples)
            panel->markers =
                sdf_markers_find(slice, &panel->bodies,
                                 MIN_MARKED_SIZE * (slice->x.high - slice->x.low) / ems_across);
    }
    figure->bands = request->range.is_given
                        ? contour_fill_bands(request->range.low, request->range.high)
                        : contour_fill_bands(low, high);
}

static void write_labels(SdfFigure *figure) {
    static const SdfMarkerKind order[] = {SDF_MARKER_SAMPLE, SDF_MARKER_OFF_PLANE,
                                          SDF_MARKER_VERTEX, SDF_MARKER_INSIDE};
    PageLayout *layout = figure->layout;
    ParameterSweep *sweep = layout->sweep;
    const SdfSlice *slice = &figure->slice;
    RunUnits units = run_units(&sweep->cases.items->run.desc.model);
    for (size_t i = 1; i < sweep->cases.count; i++) {
        RunUnits other = run_units(&sweep->cases.items[i].run.desc.model);
        run_units_intersect(&units, &other);
    }
    AxisUnit given = shown_units(&sweep->cases.items->run.desc).length;
    figure->unit = given.size > 0
                       ? given
                       : axis_unit_choose(units.length, fmax(slice->x.high - slice->x.low,
                                                             slice->y.high - slice->y.low));
    const char *unit_name = figure->unit.name,
               *unit = *unit_name ? sweep_format(sweep, " (%s)", unit_name) : "";
    ARRAY_PUSH(figure->legend,
               (LegendEntry){"surface", {FOREGROUND_COLOR, DASH_NONE, ZERO_CONTOUR_WIDTH}});
    for (size_t k = 0; k < COUNT_OF(order); k++) {
        size_t found = 0;
        for (size_t i = 0; i < figure->panels.count; i++)
            found += figure->panels.items[i].markers.kinds[order[k]].count;
        if (found)
            ARRAY_PUSH(figure->legend, MARKER_STYLES[order[k]]);
    }
    // An automatic plane's offset is labelled no more precisely than the plot can show.
    double precision = ticks_decade(slice->x.high - slice->x.low) / 100;
    double offset = sweep->request->slice.is_given && !isnan(sweep->request->slice.offset)
                        ? slice->offset
                        : precision * round(slice->offset / precision);
    for (size_t i = 0; i < figure->panels.count; i++)
        figure->panels.items[i].caption =
            sweep_format(sweep, "%s%s%s, %c = %s%.7g%s%s",
                         figure->panels.count > 1 ? page_layout_panel_letter(layout, i) : "",
                         figure->panels.count > 1 ? " " : "", figure->panels.items[i].caption,
                         'x' + slice->normal, offset < 0 ? "−" : "",
                         fabs(offset) / figure->unit.size, *unit_name ? " " : "", unit_name);
    figure->bar_name = sweep_format(sweep, "Signed distance%s", unit);
    figure->axes = (Axes){.x_name = sweep_format(sweep, "Position %c%s", 'x' + slice->x_axis, unit),
                          .y_name = sweep_format(sweep, "Position %c%s", 'x' + slice->y_axis, unit),
                          .font_size = layout->em,
                          .foreground = FOREGROUND_COLOR};
    page_layout_add_metadata(
        layout, "slice",
        (const char *[]){sweep_format(sweep, "%c=%.9g", 'x' + slice->normal, slice->offset)}, 1);
}

static double draw_caption(cairo_t *cr, const SdfFigure *figure, const char *caption, Rect box) {
    return text_draw_paragraph(cr, caption, box,
                               (TextStyle){figure->layout->em, FOREGROUND_COLOR, ALIGN_CENTRE});
}

static double cell_width(const SdfFigure *figure) {
    return figure->margins.left + figure->axes.area.width + figure->margins.right +
           GAP * figure->layout->em;
}

static double cell_height(const SdfFigure *figure) {
    return figure->margins.top + figure->axes.area.height + figure->margins.bottom +
           GAP / 2 * figure->layout->em;
}

// Lays out everything for this panel width, and returns the total size.
static Rect lay_out(SdfFigure *figure, double width) {
    const SdfSlice *slice = &figure->slice;
    double em = figure->layout->em, unit = figure->unit.size, caption = 0;
    double height = width * (slice->y.high - slice->y.low) / (slice->x.high - slice->x.low);
    figure->axes.area = (Rect){0, 0, width, height};
    axes_choose_x_ticks(&figure->axes, slice->x.low / unit, slice->x.high / unit, false);
    axes_choose_y_ticks(&figure->axes, slice->y.low / unit, slice->y.high / unit, false);
    figure->margins = axes_margins(&figure->axes);
    for (size_t i = 0; i < figure->panels.count; i++)
        caption = scalar_max(caption, draw_caption(NULL, figure, figure->panels.items[i].caption,
                                                   figure->axes.area));
    figure->margins.top = caption + 0.35 * em;
    double grid_height = (double)figure->rows * cell_height(figure);
    Rect bar = {.height = grid_height - cell_height(figure) + height};
    figure->bar_width =
        contour_fill_draw_bar(NULL, figure->bands, figure->bar_name, figure->unit.size, bar, em);
    Rect total = {.width = (double)figure->columns * cell_width(figure) + figure->bar_width};
    Rect key = {.width = total.width - figure->margins.left};
    total.height = grid_height + legend_draw(NULL, &figure->legend, key, em, FOREGROUND_COLOR);
    return total;
}

// One body's zero contour, sampled at about the page's resolution.
static void draw_outline(cairo_t *cr, const Axes *axes, SdfSlice slice, SdfBody *body,
                         double line_width) {
    double pixel = (slice.x.high - slice.x.low) / SAMPLES_ACROSS;
    bool is_plane = body->shape.kind == SHAPE_PLANE;
    if (!is_plane && (!sdf_slice_cuts(&slice, body) || !sdf_slice_clip(&slice, body, 2 * pixel)))
        return;
    double width = slice.x.high - slice.x.low;
    ScalarGrid grid = sdf_grid_sample(&slice, &(SdfBodies){body, 1},
                                      is_plane ? 8 : 4 + (int)(1.5 * width / pixel), NULL);
    Point corner = axes_to_page(axes, (Point){slice.x.low, slice.y.high});
    Point opposite = axes_to_page(axes, (Point){slice.x.high, slice.y.low});
    // An open mesh has no inside, so outline what is within one sample of it.
    bool is_open_mesh = body->shape.kind == SHAPE_MESH && !body->shape.shape_data->surface.closed;
    contour_fill_trace(cr, &grid, is_open_mesh ? 0.75 * width / (grid.columns - 1) : 0,
                       (Rect){corner.x, corner.y, opposite.x - corner.x, opposite.y - corner.y},
                       line_width);
    pen_set(cr, FOREGROUND_COLOR, is_open_mesh ? line_width / 2 : line_width, DASH_NONE);
    cairo.stroke(cr);
    free(grid.values);
}

static void draw_outlines(cairo_t *cr, const Axes *axes, const SdfSlice *slice,
                          const SdfBodies *bodies) {
    double cut_count = 1;
    for (size_t i = 0; i < bodies->count; i++)
        cut_count += sdf_slice_cuts(slice, &bodies->items[i]);
    cairo.save(cr);
    pen_rectangle(cr, axes->area);
    cairo.clip(cr);
    for (size_t i = 0; i < bodies->count; i++)
        draw_outline(cr, axes, *slice, &bodies->items[i],
                     ZERO_CONTOUR_WIDTH * axes->font_size *
                         scalar_clamp(3 / sqrt(cut_count), 0.3, 1));
    cairo.restore(cr);
}

static void draw_panel(const SdfFigure *figure, const SdfPanel *panel, Point corner) {
    cairo_t *cr = figure->layout->page.cr;
    double em = figure->layout->em;
    Axes axes = figure->axes;
    axes.area.x = corner.x + figure->margins.left;
    axes.area.y = corner.y + figure->margins.top;
    Rect caption = axes.area;
    caption.y -= draw_caption(NULL, figure, panel->caption, caption) + 0.35 * em;
    draw_caption(cr, figure, panel->caption, caption);
    contour_fill_draw(cr, figure->bands, &panel->grid, axes.area, em);
    Axes world = axes;
    world.x = (Ticks){figure->slice.x.low, figure->slice.x.high};
    world.y = (Ticks){figure->slice.y.low, figure->slice.y.high};
    draw_outlines(cr, &world, &figure->slice, &panel->bodies);
    size_t marker_count = 0;
    for (SdfMarkerKind kind = 0; kind < SDF_MARKER_KINDS; kind++)
        marker_count += panel->markers.kinds[kind].count * figure->columns * figure->columns;
    double size = em * scalar_clamp(5.5 / sqrt((double)marker_count + 1), 0.35, 1);
    for (SdfMarkerKind kind = 0; kind < SDF_MARKER_KINDS; kind++)
        for (size_t i = 0; i < panel->markers.kinds[kind].count; i++)
            line_style_draw_marker(cr, MARKER_STYLES[kind].stroke,
                                   axes_to_page(&world, panel->markers.kinds[kind].items[i]), size);
    axes_draw(cr, &axes, corner.x);
}

static bool draw_figure(SdfFigure *figure, Error *error) {
    PageLayout *layout = figure->layout;
    double width = layout->content.width / (double)figure->columns, em = layout->em;
    Rect total = lay_out(figure, width);
    while (width > em && (total.width > layout->content.width ||
                          (layout->content.height > 0 && total.height > layout->content.height))) {
        width *= 0.996;
        total = lay_out(figure, width);
    }
    if (!page_layout_check_size(layout, figure->axes.area, 2, error) ||
        !page_layout_open(layout, total.height, false, error))
        return false;
    Rect content = layout->content;
    Point corner = {content.x + (content.width - total.width) / 2,
                    content.y + (content.height - total.height) / 2};
    for (size_t i = 0; i < figure->panels.count; i++) {
        size_t row = i / figure->columns;
        draw_panel(figure, &figure->panels.items[i],
                   (Point){corner.x + cell_width(figure) * (double)(i % figure->columns),
                           corner.y + cell_height(figure) * (double)row});
    }
    double grid_height = (double)figure->rows * cell_height(figure);
    contour_fill_draw_bar(layout->page.cr, figure->bands, figure->bar_name, figure->unit.size,
                          (Rect){corner.x + total.width - figure->bar_width,
                                 corner.y + figure->margins.top, 0,
                                 grid_height - cell_height(figure) + figure->axes.area.height},
                          em);
    legend_draw(layout->page.cr, &figure->legend,
                (Rect){corner.x + figure->margins.left, corner.y + grid_height,
                       total.width - figure->margins.left},
                em, FOREGROUND_COLOR);
    return true;
}

static bool draw(PageLayout *layout, Error *error) {
    SdfFigure figure = {layout};
    bool ok = true;
    for (size_t i = 0; ok && i < layout->sweep->cases.count; i++)
        ok = add_panels(&figure, &layout->sweep->cases.items[i], error);
    ok = ok && (figure.panels.count == 1 || page_layout_plan(layout, PAGE_WIDTH, error));
    if (ok) {
        sample_panels(&figure);
        write_labels(&figure);
        ok = draw_figure(&figure, error);
    }
    for (size_t i = 0; i < figure.panels.count; i++) {
        sdf_bodies_free(&figure.panels.items[i].bodies);
        free(figure.panels.items[i].grid.values);
        sdf_markers_free(&figure.panels.items[i].markers);
    }
    free(figure.panels.items);
    free(figure.legend.items);
    return ok;
}

const FigureType SDF_FIGURE = {MEDIUM_WIDTH, false, time_selection_check, draw};
