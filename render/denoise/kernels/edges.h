// Edge detection on the guides: the pixels whose few samples cannot tell each surface's coverage.
#pragma once

#include "render/film/kernels/row_buffer_access.h"

// The current row and its two neighbours, clamped at the image's top and bottom.
typedef struct {
    const FrameScene *scene;
    RowCursor guides[3], signals[3];
    int y;
    const bool *streaks; // by column; see near_streak
} RowWindow;

// With the signals that go into that pass.
KERNEL_INLINE RowWindow row_window_at(const FrameScene *scene, const RenderBuffers *buffers,
                                      int pass, int y) {
    int height = scene->render_scene->settings.height;
    RowWindow rows = {.scene = scene, .y = y};
    for (int row = 0; row < 3; row++) {
        rows.guides[row] = cursor_near(&buffers->guides, y, row - 1, height);
        rows.signals[row] = cursor_near(pass_input(buffers, pass), y, row - 1, height);
    }
    return rows;
}

// The pixels that have a streak within four columns and one row.
KERNEL_INLINE Mask near_streak(const RowWindow *rows, int x) {
    Real mixed = real_splat(0);
    if (!rows->scene->has_motion && !rows->scene->has_aperture)
        return mask_none();
    // Every fourth column covers them all, and mostly shows that there is none.
    UNROLLED for (int tap = 0; tap < 9; tap++) mixed = real_max(
        mixed, cursor_read(cursor_offset(rows->guides[tap / 3], x + tap % 3 * 4 - 4), GUIDE_MIXED));
    if (!mask_any(real_less(real_splat(1), mixed)))
        return mask_none();
    UNROLLED for (int tap = 0; tap < 27; tap++) mixed = real_max(
        mixed, cursor_read(cursor_offset(rows->guides[tap / 9], x + tap % 9 - 4), GUIDE_MIXED));
    return real_less(real_splat(1), mixed);
}

KERNEL_INLINE Mask is_drawn(RowCursor guide) {
    return mask_and_not(mask_all(),
                        ints_equal((Ints)cursor_read(guide, GUIDE_KEY), ints_splat(KEY_NOT_DRAWN)));
}

// A pixel's four neighbours: the row of the window, and the column's offset.
static const int SIDES[][2] = {{0, 0}, {2, 0}, {1, -1}, {1, 1}};

// Whether the pixel on that side is in the image, and drawn.
KERNEL_INLINE Mask is_neighbour(const RowWindow *rows, int x, size_t side) {
    Ints column = ints_iota() + x + SIDES[side][1];
    return is_drawn(cursor_offset(rows->guides[SIDES[side][0]], x + SIDES[side][1])) &
           ints_less(ints_splat(-1), column) &
           ints_less(column, ints_splat(rows->scene->render_scene->settings.width));
}

// The pixels that hold an edge, or lie beside one that their own samples may have missed.
KERNEL_INLINE Mask edges_at(const RowWindow *rows, int x, Mask streaks) {
    const ResolvedSettings *settings = &rows->scene->render_scene->settings;
    RowCursor centre = cursor_offset(rows->guides[1], x);
    Ints key = (Ints)cursor_read(centre, GUIDE_KEY);
    Real3 color =
        real3_add(cursor_read3(centre, GUIDE_DIFFUSE), cursor_read3(centre, GUIDE_EMISSION));
    Mask edges = real_positive(cursor_read(centre, GUIDE_MIXED)) | streaks;
    UNROLLED for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
        RowCursor other = cursor_offset(rows->guides[SIDES[side][0]], x + SIDES[side][1]);
        Mask differs =
            mask_and_not(mask_all(), ints_equal((Ints)cursor_read(other, GUIDE_KEY), key));
        differs |= mask_and_not(colors_differ(real3_add(cursor_read3(other, GUIDE_DIFFUSE),
                                                        cursor_read3(other, GUIDE_EMISSION)),
                                              color),
                                ints_have_bit(key, KEY_PREFILTERED));
        if (has_lit_layers(rows->scene))
            differs |= layers_differ(cursor_read3(centre, GUIDE_LAYER_ALBEDO),
                                     cursor_read3(centre, GUIDE_LAYER_SURFACE + GUIDE_NORMAL),
                                     cursor_read3(other, GUIDE_LAYER_ALBEDO),
                                     cursor_read3(other, GUIDE_LAYER_SURFACE + GUIDE_NORMAL));
        edges |= differs & is_neighbour(rows, x, side);
    }
    return edges & is_drawn(centre) & mask_below(settings->width - x);
}
