// Slices through a signed distance, one for each run and moment, on one colour scale.
#include "animation/overlay/coloring.h"
#include "draw/units.h"
#include "tools/figure/contour_fill.h"
#include "tools/figure/figure.h"
#include "tools/figure/sdf_samples.h"
#include "tools/figure/slice_sample.h"
#include "tools/figure/time_selection.h"

enum { MAX_SLIDES = 24, SAMPLES_ACROSS = 560 };

// In ems.
#define GAP 0.8
#define SMALLEST_SPECKLED 1.0

typedef struct {
    const char *caption;
    Solids solids;
    Relief relief;
    Specks specks;
} Slide;

typedef struct {
    Plate *plate;
    ARRAY(Slide) slides;
    Window window;
    Bands bands;
    Legend legend;
    Unit unit; // of every length
    const char *bar_name;
    size_t columns, rows;
    Scales scales;   // but for its area's place
    Margins margins; // round each area, with its caption
    double bar_width;
} Tray;

static const LegendEntry SPECK_ENTRIES[SPECK_KINDS] = {
    [SPECK_OFF_PLANE] = {"point sample off the plane",
                         {{0.1, 0.1, 0.1}, .dot = 0.22, .is_hollow = true}},
    [SPECK_VERTEX] = {"mesh vertex", {{0, 0.5, 0.36}, .dot = 0.27}},
    [SPECK_SAMPLE] = {"point sample", {{0.1, 0.1, 0.1}, .dot = 0.3}},
    [SPECK_INSIDE] = {"sample inside another body", {{0.8, 0.05, 0.45}, .dot = 0.36}},
};

// Bodies from an emitter are not there at the start, so then the end is shown.
static bool wait_for_bodies(const Input *input, const Subjects *subjects, double *time,
                            Error *error) {
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, input, 0, error);
    size_t present = 0, all = 0;
    for (uint32_t id = 0; ok && id < input->model.bodies.count; id++)
        if (subjects_have(subjects, &input->model, id)) {
            all++;
            present += frame_find(&interpolator.frame, id) != NULL;
        }
    *time = 2 * present < all ? input->end_time : *time;
    interpolator_free(&interpolator);
    return ok;
}

static bool add_slides(Tray *tray, Case *shown, Error *error) {
    Study *study = tray->plate->study;
    const Input *input = &shown->input;
    Subjects subjects = {0};
    Moments moments = {0};
    bool ok = subjects_find(study, input, &subjects, error) &&
              moments_named(study, input, &moments, error);
    bool is_lone = ok && subjects.count == 1 && subjects.items->end == subjects.items->first + 1;
    bool in_own_axes = is_lone && !moments.count;
    const char *body = is_lone ? model_name(&input->model, subjects.items->first) : "";
    if (!moments.count)
        ARRAY_PUSH(moments, (Moment){input->start_time});
    if (ok && !in_own_axes && !moments_are_named(study->request))
        ok = wait_for_bodies(input, &subjects, &moments.items->time, error);
    for (size_t i = 0; ok && i < moments.count; i++) {
        double time = moments.items[i].time;
        const char *when =
            in_own_axes ? "in its own axes"
                        : study_text(study, "t = %s",
                                     moment_text(study, input, time, moments_decimals(&moments)));
        Slide slide = {study_text(study, "%s%s%s%s%s", shown->label, *shown->label ? ", " : "",
                                  body,
                                  in_own_axes ? " "
                                  : *body     ? ", "
                                              : "",
                                  when)};
        ok = (tray->slides.count < MAX_SLIDES ||
              FAIL(error, "a figure shows at most %d slices", MAX_SLIDES)) &&
             solids_read(&slide.solids, input, &subjects, time, in_own_axes, error);
        ARRAY_PUSH(tray->slides, slide);
    }
    if (ok && !in_own_axes)
        moments_note(&moments, &shown->notes);
    free(subjects.items);
    free(moments.items);
    return ok;
}

static void measure(Tray *tray) {
    const Study *study = tray->plate->study;
    const FigureRequest *request = study->request;
    Window *window = &tray->window;
    *window = window_choose(&tray->slides.items->solids, request->slice,
                            study->cases.items->input.scene.camera.up);
    for (size_t i = 0; i < tray->slides.count; i++)
        window_include(window, &tray->slides.items[i].solids);
    window_finish(window);
    size_t count = tray->slides.count, each = count / study->cases.count;
    tray->columns = request->per_row ? (size_t)request->per_row : each == 3 || count > 4 ? 3 : 2;
    tray->columns = tray->columns < count ? tray->columns : count;
    tray->rows = (count + tray->columns - 1) / tray->columns;
    double low = INFINITY, high = -INFINITY, columns = (double)tray->columns;
    double ems_across = 0.75 * tray->plate->room.width / tray->plate->em / columns;
    for (Slide *slide = tray->slides.items; slide < tray->slides.items + count; slide++) {
        slide->relief = window_sample(window, &slide->solids, (int)(SAMPLES_ACROSS / sqrt(columns)),
                                      study->exec->cpu.pool);
        for (size_t i = 0; i < (size_t)slide->relief.columns * (size_t)slide->relief.rows; i++) {
            low = scalar_min(slide->relief.values[i], low);
            high = scalar_max(slide->relief.values[i], high);
        }
        if (!request->no_samples)
            slide->specks =
                specks_find(window, &slide->solids,
                            SMALLEST_SPECKLED * (window->x.high - window->x.low) / ems_across);
    }
    tray->bands = request->range.is_given ? bands_choose(request->range.low, request->range.high)
                                          : bands_choose(low, high);
}

static void write_labels(Tray *tray) {
    static const SpeckKind order[] = {SPECK_SAMPLE, SPECK_OFF_PLANE, SPECK_VERTEX, SPECK_INSIDE};
    Plate *plate = tray->plate;
    Study *study = plate->study;
    const Window *window = &tray->window;
    tray->unit = unit_choose(model_has_si_units(&study->cases.items->input.model) ? "m" : NULL,
                             fmax(window->x.high - window->x.low, window->y.high - window->y.low));
    const char *bare = tray->unit.name, *unit = *bare ? study_text(study, " (%s)", bare) : "";
    ARRAY_PUSH(tray->legend, (LegendEntry){"surface", {INK, DASH_NONE, SURFACE_WIDTH}});
    for (size_t k = 0; k < COUNT_OF(order); k++) {
        size_t found = 0;
        for (size_t i = 0; i < tray->slides.count; i++)
            found += tray->slides.items[i].specks.kinds[order[k]].count;
        if (found)
            ARRAY_PUSH(tray->legend, SPECK_ENTRIES[order[k]]);
    }
    // A plane that was chosen is named no more finely than the picture can show.
    double grain = ticks_decade(window->x.high - window->x.low) / 100;
    double offset = study->request->slice.is_given && !isnan(study->request->slice.offset)
                        ? window->offset
                        : grain * round(window->offset / grain);
    for (size_t i = 0; i < tray->slides.count; i++)
        tray->slides.items[i].caption = study_text(
            study, "%s%s%s, %c = %s%.7g%s%s",
            tray->slides.count > 1 ? plate_panel_letter(plate, i) : "",
            tray->slides.count > 1 ? " " : "", tray->slides.items[i].caption, 'x' + window->normal,
            offset < 0 ? "−" : "", fabs(offset) / tray->unit.size, *bare ? " " : "", bare);
    tray->bar_name = study_text(study, "Signed distance%s", unit);
    tray->scales =
        (Scales){.x_name = study_text(study, "Position %c%s", 'x' + window->across, unit),
                 .y_name = study_text(study, "Position %c%s", 'x' + window->upward, unit),
                 .font_size = plate->em,
                 .ink = INK};
    plate_note_texts(
        plate, "slice",
        (const char *[]){study_text(study, "%c=%.9g", 'x' + window->normal, window->offset)}, 1);
}

static double draw_caption(cairo_t *cr, const Tray *tray, const char *caption, Rect box) {
    return lettering_paragraph(cr, caption, box, (TextStyle){tray->plate->em, INK, ALIGN_CENTRE});
}

static double cell_width(const Tray *tray) {
    return tray->margins.left + tray->scales.area.width + tray->margins.right +
           GAP * tray->plate->em;
}

static double cell_height(const Tray *tray) {
    return tray->margins.top + tray->scales.area.height + tray->margins.bottom +
           GAP / 2 * tray->plate->em;
}

// Sets everything from the width of a slice, and returns the size of the whole.
static Rect arrange(Tray *tray, double width) {
    const Window *window = &tray->window;
    double em = tray->plate->em, unit = tray->unit.size, caption = 0;
    double height = width * (window->y.high - window->y.low) / (window->x.high - window->x.low);
    tray->scales.area = (Rect){0, 0, width, height};
    scales_choose_x(&tray->scales, window->x.low / unit, window->x.high / unit, false);
    scales_choose_y(&tray->scales, window->y.low / unit, window->y.high / unit, false);
    tray->margins = scales_margins(&tray->scales);
    for (size_t i = 0; i < tray->slides.count; i++)
        caption = scalar_max(
            caption, draw_caption(NULL, tray, tray->slides.items[i].caption, tray->scales.area));
    tray->margins.top = caption + 0.35 * em;
    double grid_height = (double)tray->rows * cell_height(tray);
    Rect bar = {.height = grid_height - cell_height(tray) + height};
    tray->bar_width = bands_draw_bar(NULL, tray->bands, tray->bar_name, tray->unit.size, bar, em);
    Rect whole = {.width = (double)tray->columns * cell_width(tray) + tray->bar_width};
    Rect key = {.width = whole.width - tray->margins.left};
    whole.height = grid_height + legend_draw(NULL, &tray->legend, key, em, INK);
    return whole;
}

// Each solid's own zero contour, sampled about as finely as the page needs.
static void draw_outline(cairo_t *cr, const Scales *scales, Window window, Solid *solid,
                         double thickest) {
    double pixel = (window.x.high - window.x.low) / SAMPLES_ACROSS;
    bool is_plane = solid->shape.kind == SHAPE_PLANE;
    if (!is_plane && (!window_cuts(&window, solid) || !window_narrow(&window, solid, 2 * pixel)))
        return;
    double width = window.x.high - window.x.low;
    Relief relief = window_sample(&window, &(Solids){solid, 1},
                                  is_plane ? 8 : 4 + (int)(1.5 * width / pixel), NULL);
    Point corner = scales_place(scales, (Point){window.x.low, window.y.high});
    Point opposite = scales_place(scales, (Point){window.x.high, window.y.low});
    // A sheet has no inside, so its outline goes round what is within a sample of it.
    bool is_sheet = solid->shape.kind == SHAPE_MESH && !solid->shape.shape_data->surface.closed;
    relief_trace(cr, &relief, is_sheet ? 0.75 * width / (relief.columns - 1) : 0,
                 (Rect){corner.x, corner.y, opposite.x - corner.x, opposite.y - corner.y},
                 thickest);
    pen_set(cr, INK, is_sheet ? thickest / 2 : thickest, DASH_NONE);
    cairo.stroke(cr);
    free(relief.values);
}

static void draw_outlines(cairo_t *cr, const Scales *scales, const Window *window,
                          const Solids *solids) {
    double cut = 1;
    for (size_t i = 0; i < solids->count; i++)
        cut += window_cuts(window, &solids->items[i]);
    cairo.save(cr);
    pen_rectangle(cr, scales->area);
    cairo.clip(cr);
    for (size_t i = 0; i < solids->count; i++)
        draw_outline(cr, scales, *window, &solids->items[i],
                     SURFACE_WIDTH * scales->font_size * scalar_clamp(3 / sqrt(cut), 0.3, 1));
    cairo.restore(cr);
}

static void draw_slide(const Tray *tray, const Slide *slide, Point corner) {
    cairo_t *cr = tray->plate->sheet.cr;
    double em = tray->plate->em;
    Scales scales = tray->scales;
    scales.area.x = corner.x + tray->margins.left;
    scales.area.y = corner.y + tray->margins.top;
    Rect caption = scales.area;
    caption.y -= draw_caption(NULL, tray, slide->caption, caption) + 0.35 * em;
    draw_caption(cr, tray, slide->caption, caption);
    bands_draw(cr, tray->bands, &slide->relief, scales.area, em);
    Scales world = scales;
    world.x = (Ticks){tray->window.x.low, tray->window.x.high};
    world.y = (Ticks){tray->window.y.low, tray->window.y.high};
    draw_outlines(cr, &world, &tray->window, &slide->solids);
    size_t crowd = 0;
    for (SpeckKind kind = 0; kind < SPECK_KINDS; kind++)
        crowd += slide->specks.kinds[kind].count * tray->columns * tray->columns;
    double size = em * scalar_clamp(5.5 / sqrt((double)crowd + 1), 0.35, 1);
    for (SpeckKind kind = 0; kind < SPECK_KINDS; kind++)
        for (size_t i = 0; i < slide->specks.kinds[kind].count; i++)
            stroke_draw_dot(cr, SPECK_ENTRIES[kind].stroke,
                            scales_place(&world, slide->specks.kinds[kind].items[i]), size);
    scales_draw(cr, &scales, corner.x);
}

static bool draw_tray(Tray *tray, Error *error) {
    Plate *plate = tray->plate;
    double width = plate->room.width / (double)tray->columns, em = plate->em;
    Rect whole = arrange(tray, width);
    while (width > em && (whole.width > plate->room.width ||
                          (plate->room.height > 0 && whole.height > plate->room.height))) {
        width *= 0.996;
        whole = arrange(tray, width);
    }
    if (!plate_check_room(plate, tray->scales.area, 2, error) ||
        !plate_open(plate, whole.height, false, error))
        return false;
    Rect room = plate->room;
    Point corner = {room.x + (room.width - whole.width) / 2,
                    room.y + (room.height - whole.height) / 2};
    for (size_t i = 0; i < tray->slides.count; i++) {
        size_t row = i / tray->columns;
        draw_slide(tray, &tray->slides.items[i],
                   (Point){corner.x + cell_width(tray) * (double)(i % tray->columns),
                           corner.y + cell_height(tray) * (double)row});
    }
    double grid_height = (double)tray->rows * cell_height(tray);
    bands_draw_bar(plate->sheet.cr, tray->bands, tray->bar_name, tray->unit.size,
                   (Rect){corner.x + whole.width - tray->bar_width, corner.y + tray->margins.top, 0,
                          grid_height - cell_height(tray) + tray->scales.area.height},
                   em);
    legend_draw(plate->sheet.cr, &tray->legend,
                (Rect){corner.x + tray->margins.left, corner.y + grid_height,
                       whole.width - tray->margins.left},
                em, INK);
    return true;
}

static bool draw(Plate *plate, Error *error) {
    Tray tray = {plate};
    bool ok = true;
    for (size_t i = 0; ok && i < plate->study->cases.count; i++)
        ok = add_slides(&tray, &plate->study->cases.items[i], error);
    ok = ok && (tray.slides.count == 1 || plate_plan(plate, PAGE_WIDTH, error));
    if (ok) {
        measure(&tray);
        write_labels(&tray);
        ok = draw_tray(&tray, error);
    }
    for (size_t i = 0; i < tray.slides.count; i++) {
        solids_free(&tray.slides.items[i].solids);
        free(tray.slides.items[i].relief.values);
        specks_free(&tray.slides.items[i].specks);
    }
    free(tray.slides.items);
    free(tray.legend.items);
    return ok;
}

const FigureMaker SDF_MAKER = {MIDDLING_WIDTH, false, moments_check, draw};
