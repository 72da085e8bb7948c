// The SDF figure: contour plots of planar slices through the bodies' signed distance field, one for
// each run and time, on one colour scale.
#include "animation/overlay/coloring.h"
#include "draw/units.h"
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
    Relief grid;
    SdfMarkers markers;
} SdfPanel;

typedef struct {
    Plate *plate;
    ARRAY(SdfPanel) panels;
    SdfSlice slice;
    ContourBands bands;
    Legend legend;
    Unit unit; // of every length
    const char *bar_name;
    size_t columns, rows;
    Scales axes;     // shared by all panels, except for the area's position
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
static bool choose_default_time(const Input *input, const BodySelection *selection, double *time,
                                Error *error) {
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, input, 0, error);
    size_t present = 0, total = 0;
    for (uint32_t id = 0; ok && id < input->model.bodies.count; id++)
        if (body_selection_has(selection, &input->model, id)) {
            total++;
            present += frame_find(&interpolator.frame, id) != NULL;
        }
    *time = 2 * present < total ? input->end_time : *time;
    interpolator_free(&interpolator);
    return ok;
}

static bool add_panels(SdfFigure *figure, SweepCase *sweep_case, Error *error) {
    Study *study = figure->plate->study;
    const Input *input = &sweep_case->input;
    RunUnits units = run_units(&input->model);
    BodySelection selection = {0};
    Moments times = {0};
    bool ok = body_selection_find(study, input, &selection, error) &&
              moments_named(study, input, &times, error);
    bool is_single =
        ok && selection.count == 1 && selection.items->end == selection.items->first + 1;
    bool in_body_frame = is_single && !times.count;
    const char *body = is_single ? model_name(&input->model, selection.items->first) : "";
    if (!times.count)
        ARRAY_PUSH(times, (Moment){input->start_time});
    if (ok && !in_body_frame && !moments_are_named(study->request))
        ok = choose_default_time(input, &selection, &times.items->time, error);
    for (size_t i = 0; ok && i < times.count; i++) {
        double time = times.items[i].time;
        const char *when =
            in_body_frame
                ? "in its own axes"
                : study_text(study, "%s%s", run_units_time_prefix(&units),
                             moment_text(study, input, time, time_selection_decimals(&times)));
        SdfPanel panel = {study_text(study, "%s%s%s%s%s", sweep_case->label,
                                     *sweep_case->label ? ", " : "", body,
                                     in_body_frame ? " "
                                     : *body       ? ", "
                                                   : "",
                                     when)};
        ok = (figure->panels.count < MAX_PANELS ||
              FAIL(error, "a figure shows at most %d slices", MAX_PANELS)) &&
             sdf_bodies_read(&panel.bodies, input, &selection, time, in_body_frame, error);
        ARRAY_PUSH(figure->panels, panel);
    }
    if (ok && !in_body_frame)
        time_selection_describe(study, sweep_case, &times);
    free(selection.items);
    free(times.items);
    return ok;
}

static void sample_panels(SdfFigure *figure) {
    const Study *study = figure->plate->study;
    const FigureRequest *request = study->request;
    SdfSlice *slice = &figure->slice;
    *slice = sdf_slice_choose(&figure->panels.items->bodies, request->slice,
                              study->cases.items->input.scene.camera.up);
    for (size_t i = 0; i < figure->panels.count; i++)
        sdf_slice_include(slice, &figure->panels.items[i].bodies);
    sdf_slice_pad(slice);
    size_t count = figure->panels.count, per_run = count / study->cases.count;
    figure->columns = request->per_row            ? (size_t)request->per_row
                      : per_run == 3 || count > 4 ? 3
                                                  : 2;
    figure->columns = figure->columns < count ? figure->columns : count;
    figure->rows = (count + figure->columns - 1) / figure->columns;
    double low = INFINITY, high = -INFINITY, columns = (double)figure->columns;
    double ems_across = 0.75 * figure->plate->room.width / figure->plate->em / columns;
    for (SdfPanel *panel = figure->panels.items; panel < figure->panels.items + count; panel++) {
        panel->grid = sdf_grid_sample(slice, &panel->bodies, (int)(SAMPLES_ACROSS / sqrt(columns)),
                                      study->exec->cpu.pool);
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
    Plate *plate = figure->plate;
    Study *study = plate->study;
    const SdfSlice *slice = &figure->slice;
    RunUnits units = run_units(&study->cases.items->input.model);
    for (size_t i = 1; i < study->cases.count; i++) {
        RunUnits other = run_units(&study->cases.items[i].input.model);
        run_units_intersect(&units, &other);
    }
    figure->unit =
        unit_choose(units.length, fmax(slice->x.high - slice->x.low, slice->y.high - slice->y.low));
    const char *unit_name = figure->unit.name,
               *unit = *unit_name ? study_text(study, " (%s)", unit_name) : "";
    ARRAY_PUSH(figure->legend, (LegendEntry){"surface", {INK, DASH_NONE, ZERO_CONTOUR_WIDTH}});
    for (size_t k = 0; k < COUNT_OF(order); k++) {
        size_t found = 0;
        for (size_t i = 0; i < figure->panels.count; i++)
            found += figure->panels.items[i].markers.kinds[order[k]].count;
        if (found)
            ARRAY_PUSH(figure->legend, MARKER_STYLES[order[k]]);
    }
    // An automatic plane's offset is labelled no more precisely than the plot can show.
    double precision = ticks_decade(slice->x.high - slice->x.low) / 100;
    double offset = study->request->slice.is_given && !isnan(study->request->slice.offset)
                        ? slice->offset
                        : precision * round(slice->offset / precision);
    for (size_t i = 0; i < figure->panels.count; i++)
        figure->panels.items[i].caption =
            study_text(study, "%s%s%s, %c = %s%.7g%s%s",
                       figure->panels.count > 1 ? page_layout_panel_letter(plate, i) : "",
                       figure->panels.count > 1 ? " " : "", figure->panels.items[i].caption,
                       'x' + slice->normal, offset < 0 ? "−" : "", fabs(offset) / figure->unit.size,
                       *unit_name ? " " : "", unit_name);
    figure->bar_name = study_text(study, "Signed distance%s", unit);
    figure->axes = (Scales){.x_name = study_text(study, "Position %c%s", 'x' + slice->x_axis, unit),
                            .y_name = study_text(study, "Position %c%s", 'x' + slice->y_axis, unit),
                            .font_size = plate->em,
                            .ink = INK};
    plate_note_texts(
        plate, "slice",
        (const char *[]){study_text(study, "%c=%.9g", 'x' + slice->normal, slice->offset)}, 1);
}

static double draw_caption(cairo_t *cr, const SdfFigure *figure, const char *caption, Rect box) {
    return lettering_paragraph(cr, caption, box, (TextStyle){figure->plate->em, INK, ALIGN_CENTRE});
}

static double cell_width(const SdfFigure *figure) {
    return figure->margins.left + figure->axes.area.width + figure->margins.right +
           GAP * figure->plate->em;
}

static double cell_height(const SdfFigure *figure) {
    return figure->margins.top + figure->axes.area.height + figure->margins.bottom +
           GAP / 2 * figure->plate->em;
}

// Lays out everything for this panel width, and returns the total size.
static Rect lay_out(SdfFigure *figure, double width) {
    const SdfSlice *slice = &figure->slice;
    double em = figure->plate->em, unit = figure->unit.size, caption = 0;
    double height = width * (slice->y.high - slice->y.low) / (slice->x.high - slice->x.low);
    figure->axes.area = (Rect){0, 0, width, height};
    scales_choose_x(&figure->axes, slice->x.low / unit, slice->x.high / unit, false);
    scales_choose_y(&figure->axes, slice->y.low / unit, slice->y.high / unit, false);
    figure->margins = scales_margins(&figure->axes);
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
    total.height = grid_height + legend_draw(NULL, &figure->legend, key, em, INK);
    return total;
}

// One body's zero contour, sampled at about the page's resolution.
static void draw_outline(cairo_t *cr, const Scales *axes, SdfSlice slice, SdfBody *body,
                         double line_width) {
    double pixel = (slice.x.high - slice.x.low) / SAMPLES_ACROSS;
    bool is_plane = body->shape.kind == SHAPE_PLANE;
    if (!is_plane && (!sdf_slice_cuts(&slice, body) || !sdf_slice_clip(&slice, body, 2 * pixel)))
        return;
    double width = slice.x.high - slice.x.low;
    Relief grid = sdf_grid_sample(&slice, &(SdfBodies){body, 1},
                                  is_plane ? 8 : 4 + (int)(1.5 * width / pixel), NULL);
    Point corner = scales_place(axes, (Point){slice.x.low, slice.y.high});
    Point opposite = scales_place(axes, (Point){slice.x.high, slice.y.low});
    // An open mesh has no inside, so outline what is within one sample of it.
    bool is_open_mesh = body->shape.kind == SHAPE_MESH && !body->shape.shape_data->surface.closed;
    contour_fill_trace(cr, &grid, is_open_mesh ? 0.75 * width / (grid.columns - 1) : 0,
                       (Rect){corner.x, corner.y, opposite.x - corner.x, opposite.y - corner.y},
                       line_width);
    pen_set(cr, INK, is_open_mesh ? line_width / 2 : line_width, DASH_NONE);
    cairo.stroke(cr);
    free(grid.values);
}

static void draw_outlines(cairo_t *cr, const Scales *axes, const SdfSlice *slice,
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
    cairo_t *cr = figure->plate->sheet.cr;
    double em = figure->plate->em;
    Scales axes = figure->axes;
    axes.area.x = corner.x + figure->margins.left;
    axes.area.y = corner.y + figure->margins.top;
    Rect caption = axes.area;
    caption.y -= draw_caption(NULL, figure, panel->caption, caption) + 0.35 * em;
    draw_caption(cr, figure, panel->caption, caption);
    contour_fill_draw(cr, figure->bands, &panel->grid, axes.area, em);
    Scales world = axes;
    world.x = (Ticks){figure->slice.x.low, figure->slice.x.high};
    world.y = (Ticks){figure->slice.y.low, figure->slice.y.high};
    draw_outlines(cr, &world, &figure->slice, &panel->bodies);
    size_t marker_count = 0;
    for (SdfMarkerKind kind = 0; kind < SDF_MARKER_KINDS; kind++)
        marker_count += panel->markers.kinds[kind].count * figure->columns * figure->columns;
    double size = em * scalar_clamp(5.5 / sqrt((double)marker_count + 1), 0.35, 1);
    for (SdfMarkerKind kind = 0; kind < SDF_MARKER_KINDS; kind++)
        for (size_t i = 0; i < panel->markers.kinds[kind].count; i++)
            stroke_draw_dot(cr, MARKER_STYLES[kind].stroke,
                            scales_place(&world, panel->markers.kinds[kind].items[i]), size);
    scales_draw(cr, &axes, corner.x);
}

static bool draw_figure(SdfFigure *figure, Error *error) {
    Plate *plate = figure->plate;
    double width = plate->room.width / (double)figure->columns, em = plate->em;
    Rect total = lay_out(figure, width);
    while (width > em && (total.width > plate->room.width ||
                          (plate->room.height > 0 && total.height > plate->room.height))) {
        width *= 0.996;
        total = lay_out(figure, width);
    }
    if (!plate_check_room(plate, figure->axes.area, 2, error) ||
        !plate_open(plate, total.height, false, error))
        return false;
    Rect content = plate->room;
    Point corner = {content.x + (content.width - total.width) / 2,
                    content.y + (content.height - total.height) / 2};
    for (size_t i = 0; i < figure->panels.count; i++) {
        size_t row = i / figure->columns;
        draw_panel(figure, &figure->panels.items[i],
                   (Point){corner.x + cell_width(figure) * (double)(i % figure->columns),
                           corner.y + cell_height(figure) * (double)row});
    }
    double grid_height = (double)figure->rows * cell_height(figure);
    contour_fill_draw_bar(plate->sheet.cr, figure->bands, figure->bar_name, figure->unit.size,
                          (Rect){corner.x + total.width - figure->bar_width,
                                 corner.y + figure->margins.top, 0,
                                 grid_height - cell_height(figure) + figure->axes.area.height},
                          em);
    legend_draw(plate->sheet.cr, &figure->legend,
                (Rect){corner.x + figure->margins.left, corner.y + grid_height,
                       total.width - figure->margins.left},
                em, INK);
    return true;
}

static bool draw(Plate *plate, Error *error) {
    SdfFigure figure = {plate};
    bool ok = true;
    for (size_t i = 0; ok && i < plate->study->cases.count; i++)
        ok = add_panels(&figure, &plate->study->cases.items[i], error);
    ok = ok && (figure.panels.count == 1 || plate_plan(plate, PAGE_WIDTH, error));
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

const FigureMaker SDF_MAKER = {MIDDLING_WIDTH, false, moments_check, draw};
