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

static TextStyle title_style(const Plate *plate) {
    return (TextStyle){1.1 * plate->em, INK, ALIGN_CENTRE, .bold = true};
}

bool plate_plan(Plate *plate, double default_width_mm, Error *error) {
    const FigureRequest *request = plate->study->request;
    Length fallback = {default_width_mm * POINTS_A_MILLIMETRE};
    Length width = request->width.amount > 0 ? request->width : fallback;
    SheetSize *size = &plate->size;
    *size = (SheetSize){.density = choose_density(request, fallback.amount),
                        .is_for_screen = width.in_pixels && request->dpi == 0};
    // A physical width is kept exactly, and the dpi absorbs the rounding.
    if (!count_pixels(in_pixels(width, size->density), "wide", &size->columns, error))
        return false;
    size->density = width.in_pixels ? size->density : size->columns / width.amount;
    if (request->height.amount > 0 &&
        !count_pixels(in_pixels(request->height, size->density), "high", &size->rows, error))
        return false;
    double points = size->columns / size->density;
    plate->em = request->font_size > 0 ? request->font_size
                : size->is_for_screen  ? 9
                                       : choose_em(points);
    double margin = MARGIN * plate->em;
    Rect *room = &plate->room;
    *room = (Rect){margin, margin, points - 2 * margin};
    if (request->title && *request->title)
        room->y += lettering_paragraph(NULL, request->title, *room, title_style(plate)) +
                   TITLE_GAP * plate->em;
    if (size->rows)
        room->height = scalar_max(size->rows / size->density - room->y - margin, 1e-3);
    return plate_check_room(plate, (Rect){0, 0, room->width, size->rows ? room->height : INFINITY},
                            4, error);
}

bool plate_open(Plate *plate, double natural_height, bool is_transparent, Error *error) {
    SheetSize *size = &plate->size;
    Rect *room = &plate->room;
    if (!size->rows) {
        room->height = natural_height;
        if (!count_pixels(ceil((room->y + natural_height + room->x) * size->density), "high",
                          &size->rows, error))
            return false;
    }
    if (!page_open(&plate->sheet, plate->format, *size, is_transparent, error))
        return false;
    const char *title = plate->study->request->title;
    if (title)
        lettering_paragraph(plate->sheet.cr, title, (Rect){room->x, room->x, room->width},
                            title_style(plate));
    return true;
}

bool plate_check_room(const Plate *plate, Rect rect, double min_ems, Error *error) {
    return scalar_min(rect.width, rect.height) >= min_ems * plate->em ||
           FAIL(
               error,
               "the figure is too small for what it shows in %.3g-point type; make it larger, show "
               "less, or lower --font-size",
               plate->em);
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
static cJSON *metadata_of(Plate *plate) {
    if (plate->metadata)
        return plate->metadata;
    plate->metadata = cJSON_CreateObject();
    json_add_string(plate->metadata, "figure", FIGURE_KIND_NAMES[plate->study->request->kind]);
    return plate->metadata;
}

void plate_note_texts(Plate *plate, const char *key, const char *const *texts, size_t count) {
    add_strings(metadata_of(plate), key, texts, count);
}

bool plate_save(Plate *plate, const char *path, Error *error) {
    Study *study = plate->study;
    const FigureRequest *request = study->request;
    cJSON *metadata = metadata_of(plate);
    cJSON_AddRawToObject(metadata, "dpi", study_text(study, "%.4g", plate->size.density * 72));
    cJSON_AddRawToObject(metadata, "font_size", study_text(study, "%.4g", plate->em));
    if (request->title)
        json_add_string(metadata, "title", request->title);
    add_strings(metadata, "bodies", request->bodies.items, request->bodies.count);
    add_strings(metadata, "at", request->moments.items, request->moments.count);
    add_limits(metadata, "time", request->time);
    add_limits(metadata, "range", request->range);
    if (request->trajectories)
        cJSON_AddTrueToObject(metadata, "trajectories");
    cJSON *runs = cJSON_AddArrayToObject(metadata, "runs");
    for (size_t i = 0; i < study->cases.count; i++) {
        cJSON *run = cJSON_Duplicate(study->cases.items[i].metadata, true);
        cJSON_AddRawToObject(run, "settings", study->cases.items[i].settings);
        cJSON_AddItemToArray(runs, run);
    }
    Bytes settings = {0};
    json_print(metadata, JSON_COMPACT, &settings);
    bool ok = page_save(&plate->sheet, path, (const char *)settings.items, study->exec->cpu.pool,
                        study->exec->progress, error);
    free(settings.items);
    return ok;
}

void plate_close(Plate *plate) {
    page_close(&plate->sheet);
    cJSON_Delete(plate->metadata);
}

const char *page_layout_panel_letter(Plate *plate, size_t index) {
    enum { LETTERS = 26 };
    int last = 'a' + (int)(index % LETTERS);
    return index < LETTERS ? study_text(plate->study, "(%c)", last)
                           : study_text(plate->study, "(%c%c)",
                                        'a' + (int)(index / LETTERS - 1) % LETTERS, last);
}
