// Quantities against time, in a column of panels that share their time axis.
#include "film/history.h"
#include "report/figure.h"

enum { MOST_PANELS = 8 };

typedef ARRAY(Chart) Charts;

static Texts list_quantities(const FigureRequest *request) {
    Texts names = {0};
    for (size_t i = 0; i < request->quantities.count; i++)
        phrases_split(request->quantities.items[i], &names);
    if (!names.count)
        texts_add_once(&names, "energy");
    return names;
}

static bool plan_history(const Study *study, size_t run, const char *quantity, History *history,
                         Error *error) {
    const Phrases *bodies = &study->request->bodies;
    return history_plan(history, &study->cases.items[run].input, quantity,
                        (Names){bodies->items, bodies->count}, error);
}

static bool check(Study *study, Error *error) {
    Texts names = list_quantities(study->request);
    bool ok = names.count <= MOST_PANELS ||
              FAIL(error, "a plot shows at most %d quantities", MOST_PANELS);
    for (size_t i = 0; ok && i < names.count * study->cases.count; i++) {
        History history;
        ok = plan_history(study, i / names.count, names.items[i % names.count], &history, error);
        history_free(&history);
    }
    texts_free(&names);
    return ok;
}

static bool make_chart(Study *study, const char *quantity, Chart *chart, Error *error) {
    size_t runs = study->cases.count;
    History *histories = memory_new(runs, sizeof *histories);
    const char **labels = (const char **)memory_new(runs, sizeof *labels);
    bool ok = true;
    for (size_t run = 0; ok && run < runs; run++) {
        labels[run] = study->cases.items[run].label;
        ok = plan_history(study, run, quantity, &histories[run], error) &&
             history_read(&histories[run], &study->cases.items[run].input, study->studio, error);
    }
    if (ok) {
        histories->range = study->request->range;
        *chart = history_chart(histories, labels, runs);
        chart->x = study->request->time;
    }
    for (size_t run = 0; run < runs; run++)
        history_free(&histories[run]);
    free(histories);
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
    Margins margins[MOST_PANELS] = {0}, sides = {0};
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
    Texts names = list_quantities(study->request);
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

const FigureMaker PLOT_MAKER = {120, false, check, draw};
