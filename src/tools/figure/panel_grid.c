// Chooses the column count and image size that fit the page, and draws the captions.
#include "tools/figure/panel_grid.h"

// In ems.
#define COLUMN_GAP 0.5
#define ROW_GAP 0.7
#define IMAGE_GAP 0.15
#define HEADING_GAP 0.2
#define MIN_IMAGE_HEIGHT 9.2 // below this, a row wraps

typedef struct {
    size_t columns;
    double width, height; // of one image
} GridSize;

static double letter_width(const FigurePanel *panel, double em) {
    return panel->letter ? text_width(panel->letter, (TextStyle){em, .bold = true}) + 0.32 * em : 0;
}

static bool subcaption_fits(const FigurePanel *panel, double width, double em) {
    TextStyle style = {em};
    return !panel->subcaption || letter_width(panel, em) + text_width(panel->caption, style) +
                                         text_width(panel->subcaption, style) + 0.6 * em <=
                                     width;
}

// Centred under the image. Returns its height. With a NULL `cr` it only measures.
static double draw_caption(cairo_t *cr, const FigurePanel *panel, double em, bool is_inline) {
    if (!panel->caption)
        return 0;
    Rect image_rect = panel->image_rect;
    TextStyle plain = {em, FOREGROUND_COLOR}, faint = {em, MUTED_COLOR};
    double indent = letter_width(panel, em), caption_width = text_width(panel->caption, plain);
    double inline_width =
        panel->subcaption && is_inline ? text_width(panel->subcaption, faint) + 0.6 * em : 0;
    double slack = scalar_max(image_rect.width - indent - caption_width - inline_width, 0);
    Rect box = {image_rect.x + slack / 2 + indent,
                image_rect.y + image_rect.height + IMAGE_GAP * em, image_rect.width - indent};
    if (cr && panel->letter)
        text_draw(cr, panel->letter, (Point){box.x - indent, box.y + em},
                  (TextStyle){em, FOREGROUND_COLOR, .bold = true});
    double height = text_draw_paragraph(cr, panel->caption, box, plain);
    if (cr && inline_width > 0)
        text_draw(cr, panel->subcaption, (Point){box.x + caption_width + 0.6 * em, box.y + em},
                  faint);
    faint.align = ALIGN_CENTRE;
    if (panel->subcaption && !is_inline)
        height += text_draw_paragraph(
            cr, panel->subcaption,
            (Rect){image_rect.x, box.y + height - 0.1 * em, image_rect.width}, faint);
    return height + IMAGE_GAP * em;
}

static double grid_width(GridSize size, double em) {
    return (double)size.columns * (size.width + COLUMN_GAP * em) - COLUMN_GAP * em;
}

// Places the panels from the top left corner, and returns the total height.
static double place_panels(cairo_t *cr, PanelGrid *grid, GridSize size, Point corner, double em) {
    bool all_inline = true;
    for (size_t i = 0; i < grid->panels.count; i++)
        all_inline &= subcaption_fits(&grid->panels.items[i], size.width, em);
    double top = corner.y, bottom = corner.y;
    for (size_t i = 0, column = 0; i < grid->panels.count; i++, column++) {
        FigurePanel *panel = &grid->panels.items[i];
        if (column == size.columns || panel->heading) {
            column = 0;
            top = i ? bottom + ROW_GAP * em : top;
        }
        if (panel->heading && *panel->heading)
            top +=
                text_draw_paragraph(cr, panel->heading, (Rect){corner.x, top, grid_width(size, em)},
                                    (TextStyle){em, FOREGROUND_COLOR, .bold = true}) +
                HEADING_GAP * em;
        panel->image_rect = (Rect){corner.x + (double)column * (size.width + COLUMN_GAP * em), top,
                                   size.width, size.height};
        bottom = scalar_max(bottom, top + size.height + draw_caption(cr, panel, em, all_inline));
    }
    grid->footer = (Rect){corner.x, bottom, grid_width(size, em), grid->footer_height};
    return bottom + grid->footer_height - corner.y;
}

// The largest images that fit. With `can_stretch` they fill the content area, even if that changes
// their aspect ratio a little.
static GridSize fit_grid(PanelGrid *grid, const PageLayout *layout, size_t columns, double aspect,
                         bool can_stretch) {
    double em = layout->em, count = (double)columns;
    double width =
        (layout->content.width - grid->sidebar_width - (count - 1) * COLUMN_GAP * em) / count;
    GridSize size = {columns, scalar_max(width, 0), scalar_max(width, 0) / aspect};
    if (layout->content.height == 0)
        return size;
    size.height *= can_stretch ? 2 : 1;
    while (size.height > 1 &&
           place_panels(NULL, grid, size, (Point){0}, em) > layout->content.height) {
        size.height *= 0.998;
        size.width = scalar_min(size.width, size.height * aspect * (can_stretch ? 2 : 1));
    }
    return size;
}

static size_t longest_row(const PanelGrid *grid, size_t *headings) {
    size_t longest = 1;
    *headings = 0;
    for (size_t i = 0, length = 0; i < grid->panels.count; i++) {
        *headings += grid->panels.items[i].heading != NULL;
        length = grid->panels.items[i].heading ? 1 : length + 1;
        longest = length > longest ? length : longest;
    }
    return longest;
}

static size_t choose_columns(PanelGrid *grid, const PageLayout *layout, double aspect) {
    size_t headings, count = longest_row(grid, &headings),
                     requested = (size_t)layout->sweep->request->per_row;
    if (requested)
        return requested < count ? requested : count;
    // Runs are compared down the columns, so a row wraps only when its captions would not fit.
    double min_width = layout->em * (headings > 1 ? 7.5 : scalar_max(MIN_IMAGE_HEIGHT * aspect, 8));
    size_t max_columns = (size_t)scalar_max(layout->content.width / min_width, 1);
    size_t rows = (count + max_columns - 1) / max_columns, best = (count + rows - 1) / rows;
    for (size_t columns = 1; layout->content.height > 0 && headings < 2 && columns <= count;
         columns++)
        if (fit_grid(grid, layout, columns, aspect, false).width >
            1.05 * fit_grid(grid, layout, best, aspect, false).width)
            best = columns;
    return best;
}

bool panel_grid_open(PanelGrid *grid, PageLayout *layout, const FigureRuns *runs, Limits aspects,
                     Error *error) {
    double aspect, em = layout->em, density = layout->size.density;
    bool is_auto = true, is_transparent = true;
    for (size_t i = 0; i < runs->count; i++) {
        is_auto &= figure_camera_is_auto(&runs->items[i].run.desc.scene);
        is_transparent &= runs->items[i].run.desc.scene.render.background == BACKGROUND_TRANSPARENT;
    }
    if (!figure_camera_aspect(runs, aspects.low, aspects.high, &aspect, error))
        return false;
    GridSize size = fit_grid(grid, layout, choose_columns(grid, layout, aspect), aspect, is_auto);
    int columns = (int)scalar_clamp(size.width * density, 1, 1e6);
    int rows = (int)scalar_clamp(size.height * density, 1, 1e6);
    size = (GridSize){size.columns, columns / density, rows / density};
    double height = place_panels(NULL, grid, size, (Point){0}, em);
    if (!page_layout_check_size(layout, (Rect){0, 0, size.width, 2 * size.height}, 3, error) ||
        !page_layout_open(layout, height, is_transparent, error))
        return false;
    Rect content = layout->content;
    place_panels(
        layout->page.cr, grid, size,
        (Point){content.x + (content.width - grid->sidebar_width - grid_width(size, em)) / 2,
                content.y + (content.height - height) / 2},
        em);
    for (size_t i = 0; i < grid->panels.count; i++)
        grid->panels.items[i].image_rect =
            page_snap(&layout->page, grid->panels.items[i].image_rect);
    Rect first = grid->panels.items->image_rect,
         last = grid->panels.items[grid->panels.count - 1].image_rect;
    grid->sidebar = (Rect){grid->footer.x + grid->footer.width, first.y, grid->sidebar_width,
                           last.y + last.height - first.y};
    return true;
}
