#include "tools/movie/panel_layout.h"

#include "core/model/layout.h"
#include "draw/axes.h"

// Of the height that the captions leave.
#define CHART_FRACTION 0.34

// Width over height. The grid is chosen to make a picture of this shape largest in each panel.
#define TYPICAL_ASPECT 1.1

#define USUAL_GRID_BONUS 1.4

enum { MIN_PANEL_SIDE = 8 };

bool panel_layout_compute(PanelLayout *layout, const Scene *page, size_t count, int usual_columns,
                          bool has_chart, Error *error) {
    OverlayLayout captions = layout_compute(page);
    double gap = CAPTION_GAP * captions.em;
    int top = captions.top > 0 ? (int)lround(captions.top + gap / 2) : 0;
    int width = page->render.width - (captions.right > 0 ? (int)lround(captions.right + gap) : 0);
    int height = page->render.height - top;
    int chart_height = has_chart ? (int)lround(CHART_FRACTION * height) : 0;
    height -= chart_height;
    int gutter = (int)scalar_max(1, round(captions.em / 8));
    *layout = (PanelLayout){.gutter = gutter, .top = top, .count = count};
    double best = -INFINITY;
    for (int columns = (int)count; columns > 0; columns--) {
        int rows = ((int)count + columns - 1) / columns;
        int panel_width = (width + gutter) / columns - gutter,
            panel_height = (height + gutter) / rows - gutter;
        double size = scalar_min(panel_width / TYPICAL_ASPECT, panel_height) *
                      (columns == usual_columns ? USUAL_GRID_BONUS : 1);
        if (size < best)
            continue;
        best = size;
        layout->columns = columns;
        layout->rows = rows;
        layout->width = panel_width;
        layout->height = panel_height;
    }
    // The pixels that are left over widen the gutters, so that no sliver shows at an edge.
    layout->spare_width = width - layout->columns * (layout->width + gutter) + gutter;
    layout->spare_height = height - layout->rows * (layout->height + gutter) + gutter;
    if (has_chart)
        layout->chart = rect_inside((Rect){0, top + height, width, chart_height},
                                    (Margins){gap, 2 * gap, gap, gap});
    return (layout->width >= MIN_PANEL_SIDE && layout->height >= MIN_PANEL_SIDE) ||
           FAIL(error, "%dx%d is too small for %zu panels; --size is that of the whole film",
                page->render.width, page->render.height, count);
}

void panel_layout_corner(const PanelLayout *layout, size_t index, int *x, int *y) {
    int column = (int)index % layout->columns, row = (int)index / layout->columns;
    int missing = row + 1 < layout->rows ? 0 : layout->rows * layout->columns - (int)layout->count;
    int pitch = layout->width + layout->gutter;
    *x = column * pitch + missing * pitch / 2 +
         (column < layout->spare_width ? column : layout->spare_width);
    *y = layout->top + row * (layout->height + layout->gutter) +
         (row < layout->spare_height ? row : layout->spare_height);
}
