#include "tools/figure/gallery.h"

// In ems.
#define COLUMN_GAP 0.5
#define ROW_GAP 0.7
#define PICTURE_GAP 0.15
#define HEADING_GAP 0.2
#define MIN_PICTURE_HEIGHT 9.2 // for a row not to be split

typedef struct {
    size_t columns;
    double width, height; // of a picture
} Grid;

static double letter_width(const Panel *panel, double em) {
    return panel->letter ? lettering_width(panel->letter, (TextStyle){em, .bold = true}) + 0.32 * em
                         : 0;
}

static bool remark_fits(const Panel *panel, double width, double em) {
    TextStyle style = {em};
    return !panel->remark || letter_width(panel, em) + lettering_width(panel->caption, style) +
                                     lettering_width(panel->remark, style) + 0.6 * em <=
                                 width;
}

// Centred under the picture. With no context, it only measures its height.
static double draw_caption(cairo_t *cr, const Panel *panel, double em, bool remark_beside) {
    if (!panel->caption)
        return 0;
    Rect picture = panel->picture;
    TextStyle plain = {em, INK}, faint = {em, FAINT_INK};
    double indent = letter_width(panel, em), own = lettering_width(panel->caption, plain);
    double remark =
        panel->remark && remark_beside ? lettering_width(panel->remark, faint) + 0.6 * em : 0;
    double spare = scalar_max(picture.width - indent - own - remark, 0);
    Rect box = {picture.x + spare / 2 + indent, picture.y + picture.height + PICTURE_GAP * em,
                picture.width - indent};
    if (cr && panel->letter)
        lettering_draw(cr, panel->letter, (Point){box.x - indent, box.y + em},
                       (TextStyle){em, INK, .bold = true});
    double height = lettering_paragraph(cr, panel->caption, box, plain);
    if (cr && remark > 0)
        lettering_draw(cr, panel->remark, (Point){box.x + own + 0.6 * em, box.y + em}, faint);
    faint.align = ALIGN_CENTRE;
    if (panel->remark && !remark_beside)
        height += lettering_paragraph(
            cr, panel->remark, (Rect){picture.x, box.y + height - 0.1 * em, picture.width}, faint);
    return height + PICTURE_GAP * em;
}

static double grid_width(Grid grid, double em) {
    return (double)grid.columns * (grid.width + COLUMN_GAP * em) - COLUMN_GAP * em;
}

// Places the panels from the corner, and returns the height of it all.
static double place_panels(cairo_t *cr, Gallery *gallery, Grid grid, Point corner, double em) {
    bool remarks_beside = true;
    for (size_t i = 0; i < gallery->panels.count; i++)
        remarks_beside &= remark_fits(&gallery->panels.items[i], grid.width, em);
    double top = corner.y, bottom = corner.y;
    for (size_t i = 0, column = 0; i < gallery->panels.count; i++, column++) {
        Panel *panel = &gallery->panels.items[i];
        if (column == grid.columns || panel->heading) {
            column = 0;
            top = i ? bottom + ROW_GAP * em : top;
        }
        if (panel->heading && *panel->heading)
            top +=
                lettering_paragraph(cr, panel->heading, (Rect){corner.x, top, grid_width(grid, em)},
                                    (TextStyle){em, INK, .bold = true}) +
                HEADING_GAP * em;
        panel->picture = (Rect){corner.x + (double)column * (grid.width + COLUMN_GAP * em), top,
                                grid.width, grid.height};
        bottom =
            scalar_max(bottom, top + grid.height + draw_caption(cr, panel, em, remarks_beside));
    }
    gallery->footer = (Rect){corner.x, bottom, grid_width(grid, em), gallery->footer_height};
    return bottom + gallery->footer_height - corner.y;
}

// The largest pictures that fit. With `stretches` they fill the room, even if that changes their
// shape a little.
static Grid fit_grid(Gallery *gallery, const Plate *plate, size_t columns, double aspect,
                     bool stretches) {
    double em = plate->em, count = (double)columns;
    double width =
        (plate->room.width - gallery->sidebar_width - (count - 1) * COLUMN_GAP * em) / count;
    Grid grid = {columns, scalar_max(width, 0), scalar_max(width, 0) / aspect};
    if (plate->room.height == 0)
        return grid;
    grid.height *= stretches ? 2 : 1;
    while (grid.height > 1 &&
           place_panels(NULL, gallery, grid, (Point){0}, em) > plate->room.height) {
        grid.height *= 0.998;
        grid.width = scalar_min(grid.width, grid.height * aspect * (stretches ? 2 : 1));
    }
    return grid;
}

static size_t longest_run(const Gallery *gallery, size_t *runs) {
    size_t longest = 1;
    *runs = 0;
    for (size_t i = 0, length = 0; i < gallery->panels.count; i++) {
        *runs += gallery->panels.items[i].heading != NULL;
        length = gallery->panels.items[i].heading ? 1 : length + 1;
        longest = length > longest ? length : longest;
    }
    return longest;
}

static size_t choose_columns(Gallery *gallery, const Plate *plate, double aspect) {
    size_t runs, count = longest_run(gallery, &runs),
                 asked = (size_t)plate->study->request->per_row;
    if (asked)
        return asked < count ? asked : count;
    // Runs are compared down the columns, so a row is split only when its captions would not fit.
    double least_width = plate->em * (runs > 1 ? 7.5 : scalar_max(MIN_PICTURE_HEIGHT * aspect, 8));
    size_t most = (size_t)scalar_max(plate->room.width / least_width, 1);
    size_t rows = (count + most - 1) / most, best = (count + rows - 1) / rows;
    for (size_t columns = 1; plate->room.height > 0 && runs < 2 && columns <= count; columns++)
        if (fit_grid(gallery, plate, columns, aspect, false).width >
            1.05 * fit_grid(gallery, plate, best, aspect, false).width)
            best = columns;
    return best;
}

bool gallery_open(Gallery *gallery, Plate *plate, const Takes *takes, Limits aspects,
                  Error *error) {
    double aspect, em = plate->em, density = plate->size.density;
    bool is_free = true, is_clear = true;
    for (size_t i = 0; i < takes->count; i++) {
        is_free &= viewpoint_is_free(&takes->items[i].input->scene);
        is_clear &= takes->items[i].input->scene.render.background == BACKGROUND_TRANSPARENT;
    }
    if (!viewpoint_aspect(takes, aspects.low, aspects.high, &aspect, error))
        return false;
    Grid grid = fit_grid(gallery, plate, choose_columns(gallery, plate, aspect), aspect, is_free);
    int columns = (int)scalar_clamp(grid.width * density, 1, 1e6);
    int rows = (int)scalar_clamp(grid.height * density, 1, 1e6);
    grid = (Grid){grid.columns, columns / density, rows / density};
    double height = place_panels(NULL, gallery, grid, (Point){0}, em);
    if (!plate_check_room(plate, (Rect){0, 0, grid.width, 2 * grid.height}, 3, error) ||
        !plate_open(plate, height, is_clear, error))
        return false;
    Rect room = plate->room;
    place_panels(plate->sheet.cr, gallery, grid,
                 (Point){room.x + (room.width - gallery->sidebar_width - grid_width(grid, em)) / 2,
                         room.y + (room.height - height) / 2},
                 em);
    for (size_t i = 0; i < gallery->panels.count; i++)
        gallery->panels.items[i].picture =
            page_snap(&plate->sheet, gallery->panels.items[i].picture);
    Rect first = gallery->panels.items->picture,
         last = gallery->panels.items[gallery->panels.count - 1].picture;
    gallery->sidebar = (Rect){gallery->footer.x + gallery->footer.width, first.y,
                              gallery->sidebar_width, last.y + last.height - first.y};
    return true;
}
