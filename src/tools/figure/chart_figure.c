#include "tools/figure/chart_figure.h"

#include "animation/series/quantity_text.h"
#include "core/base/escape.h"

TextList chart_figure_quantities(const FigureRequest *request) {
    TextList names = {0};
    for (size_t i = 0; i < request->quantities.count; i++)
        quantity_text_split(request->quantities.items[i], &names);
    return names;
}

bool chart_figure_check(const FigureRequest *request, size_t panels, Error *error) {
    bool is_plot = request->kind == FIGURE_PLOT;
    if (panels > MAX_PANELS)
        return FAIL(error, "a %s shows at most %d quantities", FIGURE_KIND_NAMES[request->kind],
                    MAX_PANELS);
    if (request->x_labels.count > (is_plot ? 1 : panels) || request->y_labels.count > panels)
        return FAIL(error, "there are more of --%c-label than there are such axes",
                    request->y_labels.count > panels ? 'y' : 'x');
    if (!is_plot && (request->range.low < -1e100 || request->range.high > 1e100))
        return FAIL(error, "a histogram's --range must be within ±1e100");
    return !(request->range.is_given && request->range.low <= 0 &&
             request->chart.log & (is_plot ? LOG_Y : LOG_X)) ||
           FAIL(error, "--range must be above 0 on a logarithmic axis");
}

// Labels go to the panels in order, and an empty one leaves the usual title.
static const char *label_for(const StringList *labels, size_t panel) {
    return panel < labels->count && *labels->items[panel] ? labels->items[panel] : NULL;
}

ChartRequest chart_figure_request(const FigureRequest *request, const TextList *quantities,
                                  size_t panel) {
    ChartStyle style = request->chart;
    style.x_label = label_for(&request->x_labels, request->kind == FIGURE_PLOT ? 0 : panel);
    style.y_label = label_for(&request->y_labels, panel);
    style.min = request->range.is_given ? request->range.low : NAN;
    style.max = request->range.is_given ? request->range.high : NAN;
    return (ChartRequest){quantities->items[panel],
                          {request->bodies.items, request->bodies.count},
                          style,
                          BACKGROUND_COLOR};
}

void chart_figure_begin_row(Bytes *table, const char *quantity, const char *run) {
    Bytes cells = {0};
    escape_csv_cell(&cells, quantity);
    escape_csv_cell(&cells, run);
    bytes_append(table, cells.items + 1, cells.count - 1);
    free(cells.items);
}

void chart_figure_warn(const ParameterSweep *sweep, const TextList *warnings) {
    for (size_t i = 0; i < warnings->count; i++)
        progress_warn(sweep->exec->progress, WARNING_ORDINARY, "%s: %s",
                      sweep->cases.items->run.desc.name, warnings->items[i]);
}

static bool same_legend(const Legend *a, const Legend *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i].label, b->items[i].label) != 0 ||
            a->items[i].stroke.dash != b->items[i].stroke.dash ||
            vec3_distance(a->items[i].stroke.color, b->items[i].stroke.color) > 0)
            return false;
    return a->count == b->count;
}

static ChartView panel_view(const PageLayout *layout, const Charts *charts, size_t index,
                            bool shares_x, Margins sides) {
    ChartView view = chart_view(layout->em);
    view.hides_x = shares_x && index + 1 < charts->count;
    view.hides_legend =
        index > 0 && same_legend(&charts->items[index].legend, &charts->items[index - 1].legend);
    view.min_margins = sides;
    return view;
}

// Panels that share an axis may give the same warning.
static void warn(const ParameterSweep *sweep, const Charts *charts) {
    TextList warnings = {0};
    for (size_t i = 0; i < charts->count; i++)
        for (size_t k = 0; k < charts->items[i].warnings.count; k++)
            text_list_add_unique(&warnings, charts->items[i].warnings.items[k]);
    chart_figure_warn(sweep, &warnings);
    text_list_free(&warnings);
}

// The panels' frames get the same height and line up, whatever their legends and numbers take.
bool chart_figure_draw(PageLayout *layout, const Charts *charts, bool shares_x, Error *error) {
    Rect content = layout->content;
    double panels = (double)charts->count, gap = 0.4 * layout->em, margin_height = 0;
    double frame_height = content.width * (charts->count == 1 ? 0.52 : 0.3);
    Margins margins[MAX_PANELS] = {0}, sides = {0};
    for (int pass = 0; pass < 4; pass++) {
        margin_height = gap * (panels - 1);
        // The first pass only guesses at the heights, so its sides may be too wide.
        sides = pass == 1 ? (Margins){0} : sides;
        for (size_t i = 0; i < charts->count; i++) {
            Rect rect = {0, 0, content.width, frame_height + margins[i].top + margins[i].bottom};
            margins[i] = chart_margins(&charts->items[i], rect,
                                       panel_view(layout, charts, i, shares_x, sides));
            sides.left = scalar_max(sides.left, margins[i].left);
            sides.right = scalar_max(sides.right, margins[i].right);
            margin_height += margins[i].top + margins[i].bottom;
        }
        if (content.height > 0)
            frame_height = scalar_max((content.height - margin_height) / panels, 1);
    }
    if (!page_layout_check_size(
            layout, (Rect){0, 0, content.width - sides.left - sides.right, frame_height}, 3,
            error) ||
        !page_layout_open(layout, margin_height + panels * frame_height, false, error))
        return false;
    for (size_t i = 0; i < charts->count; i++) {
        content.height = frame_height + margins[i].top + margins[i].bottom;
        chart_draw(layout->page.cr, &charts->items[i], content,
                   panel_view(layout, charts, i, shares_x, sides));
        content.y += content.height + gap;
    }
    warn(layout->sweep, charts);
    return true;
}

void charts_free(Charts *charts) {
    for (size_t i = 0; i < charts->count; i++)
        chart_free(&charts->items[i]);
    free(charts->items);
}
