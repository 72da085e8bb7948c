// Quantities against time, or at one moment against a varied setting, in a column of panels that
// share that axis.
#include "animation/time_series.h"
#include "tools/figure/figure.h"
#include "tools/figure/time_selection.h"

#include <ctype.h>

enum { MAX_PANELS = 8, MAX_RUNS_IN_THREES = 2 };

typedef ARRAY(Chart) Charts;

static Texts list_quantities(const Study *study) {
    const FigureRequest *request = study->request;
    Texts names = {0};
    for (size_t i = 0; i < request->quantities.count; i++)
        phrases_split(request->quantities.items[i], &names);
    if (!names.count)
        texts_add_once(&names, "energy");
    for (size_t run = 0; run < study->cases.count; run++)
        for (size_t i = 0; i < names.count; i++)
            if (strcmp(names.items[i], "energy") == 0 &&
                !run_has_potential_energy(&study->cases.items[run].input.scene)) {
                free(names.items[i]);
                names.items[i] = text_format("kinetic");
            }
    // Three lines for each of many runs would be a tangle.
    size_t runs =
        study->cases.count / (study->values && moments_are_named(request) ? study->values : 1);
    if (names.count == 1 && strcmp(*names.items, "energy") == 0 && runs > MAX_RUNS_IN_THREES) {
        texts_free(&names);
        names = (Texts){0};
        phrases_split("kinetic,potential,total", &names);
    }
    return names;
}

static bool plan_time_series(const Study *study, size_t run, const char *quantity,
                             TimeSeries *time_series, Error *error) {
    const Phrases *bodies = &study->request->bodies;
    return time_series_plan(time_series, &study->cases.items[run].input, quantity,
                            (Names){bodies->items, bodies->count}, error);
}

static bool check_sweep(const Study *study, Error *error) {
    const FigureRequest *request = study->request;
    Texts moments = {0};
    for (size_t i = 0; i < request->moments.count; i++)
        phrases_split(request->moments.items[i], &moments);
    bool ok = study->varied && moments.count < 2 && !request->time.is_given;
    texts_free(&moments);
    for (size_t i = 0; ok && i < study->cases.count; i++) {
        char *end;
        ok = isfinite(strtod(study->cases.items[i].value, &end)) && !*end;
    }
    return ok ||
           FAIL(error, "a plot at a moment is drawn against a setting, so it needs one moment, and "
                       "numbers in the last --vary; to show part of a run, use --time A:B alone");
}

static bool check(Study *study, Error *error) {
    if ((moments_are_named(study->request) && !check_sweep(study, error)) ||
        !moments_check(study, error))
        return false;
    Texts names = list_quantities(study);
    bool ok =
        names.count <= MAX_PANELS || FAIL(error, "a plot shows at most %d quantities", MAX_PANELS);
    for (size_t i = 0; ok && i < names.count * study->cases.count; i++) {
        TimeSeries time_series;
        ok = plan_time_series(study, i / names.count, names.items[i % names.count], &time_series,
                              error);
        time_series_free(&time_series);
    }
    texts_free(&names);
    return ok;
}

static int compare_points(const void *a, const void *b) {
    double first = ((const Point *)a)->x, second = ((const Point *)b)->x;
    return (first > second) - (first < second);
}

// Makes the first run's lines those of the values that it and the following runs have at the
// moment.
static bool fold_sweep(Study *study, TimeSeries *histories, size_t first, const Moment *moments,
                       Error *error) {
    TimeSeries *folded = &histories[first];
    for (size_t run = first; run < first + study->values; run++)
        if (histories[run].strands.count != folded->strands.count)
            return FAIL(error, "the runs have different bodies; choose some with --body");
    for (size_t i = 0; i < folded->strands.count; i++)
        for (int part = 0; part < folded->quantity.parts; part++) {
            Points points = {0};
            for (size_t run = first; run < first + study->values; run++)
                ARRAY_PUSH(points,
                           (Point){strtod(study->cases.items[run].value, NULL),
                                   points_value_at(&histories[run].strands.items[i].parts[part],
                                                   run_units_clock(&histories[run].quantity.units,
                                                                   moments[run].time))});
            if (points.count)
                qsort(points.items, points.count, sizeof(Point), compare_points);
            free(folded->strands.items[i].parts[part].items);
            folded->strands.items[i].parts[part] = points;
        }
    return true;
}

static bool find_sweep_moments(Study *study, Moment *each, Error *error) {
    Moments moments = {0};
    bool ok = true;
    for (size_t run = 0; ok && run < study->cases.count; run++) {
        ok = moments_named(study, &study->cases.items[run].input, &moments, error);
        each[run] = moments.items[0];
    }
    free(moments.items);
    return ok;
}

static void dress_sweep(Study *study, const Moment *moments, Chart *chart) {
    bool at_one_time = true;
    for (size_t run = 0; run < study->cases.count; run++)
        at_one_time &= moments[run].time == moments->time;
    const FigureRequest *request = study->request;
    RunUnits units = run_units(&study->cases.items->input.model);
    const char *when =
        at_one_time              ? study_text(study, "%s%s", run_units_time_prefix(&units),
                                              moment_text(study, &study->cases.items->input, moments->time, 2))
        : request->moments.count ? request->moments.items[0]
                                 : study_text(study, "frame %ld", request->frames.first);
    chart->x_name =
        study_text(study, "%c%s", toupper((unsigned char)*study->varied), study->varied + 1);
    chart->y_name = study_text(study, "%s\nat %s", chart->y_name, when);
    for (size_t i = 0; i < chart->lines.count; i++)
        chart->lines.items[i].stroke.dot = 0.3;
}

static bool make_chart(Study *study, const char *quantity, Chart *chart, Error *error) {
    bool is_sweep = moments_are_named(study->request);
    size_t runs = study->cases.count, stride = is_sweep ? study->values : 1;
    TimeSeries *histories = memory_new(runs, sizeof *histories),
               *shown = memory_new(runs, sizeof *shown);
    const char **labels = (const char **)memory_new(runs, sizeof *labels);
    Moment *moments = memory_new(runs, sizeof *moments);
    bool ok = !is_sweep || find_sweep_moments(study, moments, error);
    for (size_t run = 0; ok && run < runs; run++) {
        ok = plan_time_series(study, run, quantity, &histories[run], error);
        run_units_intersect(&histories->quantity.units, &histories[run].quantity.units);
    }
    for (size_t run = 0; ok && run < runs; run++) {
        // Beside a run whose units are not known, the others' cannot be claimed for the axes.
        run_units_intersect(&histories[run].quantity.units, &histories->quantity.units);
        histories[run].range = study->request->range;
        ok = time_series_read(&histories[run], &study->cases.items[run].input, study->exec, error);
    }
    for (size_t run = 0; ok && run < runs; run += stride) {
        ok = !is_sweep || fold_sweep(study, histories, run, moments, error);
        shown[run / stride] = histories[run];
        labels[run / stride] =
            is_sweep ? study->cases.items[run].series : study->cases.items[run].label;
    }
    if (ok) {
        *chart = time_series_chart(shown, labels, runs / stride);
        chart->x = study->request->time;
        chart->x.low = run_units_clock(&histories->quantity.units, chart->x.low);
        chart->x.high = run_units_clock(&histories->quantity.units, chart->x.high);
    }
    if (ok && is_sweep)
        dress_sweep(study, moments, chart);
    for (size_t run = 0; run < runs; run++)
        time_series_free(&histories[run]);
    free(histories);
    free(shown);
    free(moments);
    free((void *)labels);
    return ok;
}

static bool same_legend(const Legend *a, const Legend *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i].label, b->items[i].label) != 0 ||
            a->items[i].stroke.dash != b->items[i].stroke.dash)
            return false;
    return a->count == b->count;
}

static ChartStyle panel_style(const Plate *plate, const Charts *charts, size_t index,
                              Margins sides) {
    ChartStyle style = chart_style(plate->em);
    style.hides_x = index + 1 < charts->count;
    style.hides_legend =
        index > 0 && same_legend(&charts->items[index].legend, &charts->items[index - 1].legend);
    style.least = sides;
    return style;
}

// The panels' frames get the same height and line up, whatever their legends and numbers take.
static bool draw_column(Plate *plate, const Charts *charts, Error *error) {
    Rect room = plate->room;
    double panels = (double)charts->count, gap = 0.4 * plate->em, lettering = 0;
    double frame_height = room.width * (charts->count == 1 ? 0.52 : 0.3);
    Margins margins[MAX_PANELS] = {0}, sides = {0};
    for (int round = 0; round < 4; round++) {
        lettering = gap * (panels - 1);
        // The first round only guesses at the heights, so its sides may be too wide.
        sides = round == 1 ? (Margins){0} : sides;
        for (size_t i = 0; i < charts->count; i++) {
            Rect rect = {0, 0, room.width, frame_height + margins[i].top + margins[i].bottom};
            margins[i] =
                chart_margins(&charts->items[i], rect, panel_style(plate, charts, i, sides));
            sides.left = scalar_max(sides.left, margins[i].left);
            sides.right = scalar_max(sides.right, margins[i].right);
            lettering += margins[i].top + margins[i].bottom;
        }
        if (room.height > 0)
            frame_height = scalar_max((room.height - lettering) / panels, 1);
    }
    if (!plate_check_room(plate, (Rect){0, 0, room.width - sides.left - sides.right, frame_height},
                          3, error) ||
        !plate_open(plate, lettering + panels * frame_height, false, error))
        return false;
    for (size_t i = 0; i < charts->count; i++) {
        room.height = frame_height + margins[i].top + margins[i].bottom;
        chart_draw(plate->sheet.cr, &charts->items[i], room, panel_style(plate, charts, i, sides));
        room.y += room.height + gap;
    }
    return true;
}

static bool draw(Plate *plate, Error *error) {
    Study *study = plate->study;
    Texts names = list_quantities(study);
    Charts charts = {0};
    ARRAY_EXTEND(charts, names.count);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        ok = make_chart(study, names.items[i], &charts.items[i], error);
    ok = ok && draw_column(plate, &charts, error);
    plate_note_texts(plate, "quantities", (const char *const *)names.items, names.count);
    for (size_t i = 0; i < charts.count; i++)
        chart_free(&charts.items[i]);
    free(charts.items);
    texts_free(&names);
    return ok;
}

const FigureMaker PLOT_MAKER = {MIDDLING_WIDTH, false, check, draw};
