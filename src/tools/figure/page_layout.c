// Converts between pixels, points and millimetres, and writes the figure's metadata.
#include "tools/figure/page_layout.h"

#include "core/model/input_limits.h"

#define DEFAULT_DPI 300.0

// In ems.
#define MARGIN 0.5
#define TITLE_GAP 0.5

// A size in pixels implies no physical size, so assume at least this height, in points.
#define MIN_HEIGHT 130.0

static double choose_density(const FigureRequest *request, double default_width) {
    Length width = request->width, height = request->height;
    if (request->dpi > 0)
        return request->dpi / 72;
    if (!width.in_pixels)
        return DEFAULT_DPI / 72;
    double density = width.amount / default_width;
    return height.in_pixels ? scalar_min(density, height.amount / MIN_HEIGHT) : density;
}

// Journals want 8 or 9 points. Only a thumbnail or a poster scales the font with its width.
static double choose_em(double width) {
    const double narrowest = 170, one_column = 280, widest = 560;
    return width < narrowest    ? 8 * width / narrowest
           : width < one_column ? 8
                                : 9 * scalar_max(width / widest, 1);
}

static bool count_pixels(double requested, const char *side, int *pixels, Error *error) {
    *pixels = (int)scalar_clamp(round(requested), 1, MAX_IMAGE_SIDE);
    return requested < MAX_IMAGE_SIDE + 0.5 ||
           FAIL(error, "the figure would be %.0f pixels %s, and the most is %d; lower --dpi",
                requested, side, MAX_IMAGE_SIDE);
}

static double in_pixels(Length length, double density) {
    return length.in_pixels ? length.amount : length.amount * density;
}

static TextStyle title_style(const PageLayout *layout) {
    return (TextStyle){1.1 * layout->em, FOREGROUND_COLOR, ALIGN_CENTRE, .bold = true};
}

bool page_layout_plan(PageLayout *layout, double default_width_mm, Error *error) {
    const FigureRequest *request = layout->sweep->request;
    Length fallback = {default_width_mm * POINTS_PER_MM};
    Length width = request->width.amount > 0 ? request->width : fallback;
    PageSize *size = &layout->size;
    *size = (PageSize){.density = choose_density(request, fallback.amount),
                       .is_for_screen = width.in_pixels && request->dpi == 0};
    // A physical width is kept exactly, and the dpi absorbs the rounding.
    if (!count_pixels(in_pixels(width, size->density), "wide", &size->columns, error))
        return false;
    size->density = width.in_pixels ? size->density : size->columns / width.amount;
    if (request->height.amount > 0 &&
        !count_pixels(in_pixels(request->height, size->density), "high", &size->rows, error))
        return false;
    double points = size->columns / size->density;
    layout->em = request->font_size > 0 ? request->font_size
                 : size->is_for_screen  ? 9
                                        : choose_em(points);
    double margin = MARGIN * layout->em;
    Rect *content = &layout->content;
    *content = (Rect){margin, margin, points - 2 * margin};
    if (request->title && *request->title)
        content->y += text_draw_paragraph(NULL, request->title, *content, title_style(layout)) +
                      TITLE_GAP * layout->em;
    if (size->rows)
        content->height = scalar_max(size->rows / size->density - content->y - margin, 1e-3);
    return page_layout_check_size(
        layout, (Rect){0, 0, content->width, size->rows ? content->height : INFINITY}, 4, error);
}

bool page_layout_open(PageLayout *layout, double natural_height, bool is_transparent,
                      Error *error) {
    PageSize *size = &layout->size;
    Rect *content = &layout->content;
    if (!size->rows) {
        content->height = natural_height;
        if (!count_pixels(ceil((content->y + natural_height + content->x) * size->density), "high",
                          &size->rows, error))
            return false;
    }
    if (!page_open(&layout->page, layout->format, *size, is_transparent, error))
        return false;
    const char *title = layout->sweep->request->title;
    if (title)
        text_draw_paragraph(layout->page.cr, title, (Rect){content->x, content->x, content->width},
                            title_style(layout));
    return true;
}

bool page_layout_check_size(const PageLayout *layout, Rect rect, double min_ems, Error *error) {
    return scalar_min(rect.width, rect.height) >= min_ems * layout->em ||
           FAIL(
               error,
               "the figure is too small for what it shows in %.3g-point type; make it larger, show "
               "less, or lower --font-size",
               layout->em);
}

static void add_strings(cJSON *object, const char *key, const char *const *strings, size_t count) {
    if (count)
        json_add_strings(object, key, strings, count);
}

static void add_limits(cJSON *object, const char *key, Limits limits) {
    if (limits.is_given)
        cJSON_AddItemToObject(object, key,
                              cJSON_CreateDoubleArray((double[]){limits.low, limits.high}, 2));
}

// It starts with the "figure" member, by which topple recognises its own output.
static cJSON *metadata_of(PageLayout *layout) {
    if (layout->metadata)
        return layout->metadata;
    layout->metadata = cJSON_CreateObject();
    json_add_string(layout->metadata, "figure", FIGURE_KIND_NAMES[layout->sweep->request->kind]);
    return layout->metadata;
}

void page_layout_add_metadata(PageLayout *layout, const char *key, const char *const *texts,
                              size_t count) {
    add_strings(metadata_of(layout), key, texts, count);
}

bool page_layout_save(PageLayout *layout, const char *path, Error *error) {
    ParameterSweep *sweep = layout->sweep;
    const FigureRequest *request = sweep->request;
    cJSON *metadata = metadata_of(layout);
    cJSON_AddRawToObject(metadata, "dpi", sweep_format(sweep, "%.4g", layout->size.density * 72));
    cJSON_AddRawToObject(metadata, "font_size", sweep_format(sweep, "%.4g", layout->em));
    if (request->title)
        json_add_string(metadata, "title", request->title);
    add_strings(metadata, "bodies", request->bodies.items, request->bodies.count);
    add_strings(metadata, "at", request->times.items, request->times.count);
    add_limits(metadata, "time", request->time);
    add_limits(metadata, "range", request->range);
    if (request->trajectories)
        cJSON_AddTrueToObject(metadata, "trajectories");
    cJSON *runs = cJSON_AddArrayToObject(metadata, "runs");
    for (size_t i = 0; i < sweep->cases.count; i++) {
        cJSON *run = cJSON_Duplicate(sweep->cases.items[i].metadata, true);
        cJSON_AddRawToObject(run, "settings", sweep->cases.items[i].settings);
        cJSON_AddItemToArray(runs, run);
    }
    Bytes settings = {0};
    json_print(metadata, JSON_COMPACT, &settings);
    bool ok = page_save(&layout->page, path, (const char *)settings.items, sweep->exec->cpu.pool,
                        sweep->exec->progress, error);
    free(settings.items);
    return ok;
}

void page_layout_close(PageLayout *layout) {
    page_close(&layout->page);
    cJSON_Delete(layout->metadata);
}

const char *page_layout_panel_letter(PageLayout *layout, size_t index) {
    enum { LETTERS = 26 };
    int last = 'a' + (int)(index % LETTERS);
    return index < LETTERS ? sweep_format(layout->sweep, "(%c)", last)
                           : sweep_format(layout->sweep, "(%c%c)",
                                          'a' + (int)(index / LETTERS - 1) % LETTERS, last);
}
