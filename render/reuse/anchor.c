#include "render/reuse/anchor.h"

static size_t pitch_for(int width) {
    return (pool_range_count((size_t)width, ANCHOR_MARGIN) + 2) * ANCHOR_MARGIN;
}

static size_t pixel_count(int width, int height) {
    return pitch_for(width) * (size_t)(height + 2 * ANCHOR_SPARE_ROWS);
}

void anchor_reshape(Anchor *anchor, int width, int height) {
    anchor->serial++;
    anchor->pitch = pitch_for(width);
    for (size_t k = 0; k < COUNT_OF(anchor->colors); k++)
        ALIGNED_RESIZE(anchor->colors[k], pixel_count(width, height));
    ALIGNED_RESIZE(anchor->light, pixel_count(width, height));
}

void anchor_repeat_edges(const Anchor *anchor, int width, int height) {
    for (size_t k = 0; k < COUNT_OF(anchor->colors); k++) {
        uint32_t *pixels = anchor->colors[k].items;
        for (int y = 0; y < height; y++) {
            uint32_t *row = pixels + anchor_index(anchor, 0, y);
            row[-2] = row[-1] = row[0];
            row[width + 1] = row[width] = row[width - 1];
        }
        size_t bytes = ((size_t)width + 4) * sizeof *pixels;
        for (int y = 1; y <= ANCHOR_SPARE_ROWS; y++) {
            memcpy(pixels + anchor_index(anchor, -2, -y), pixels + anchor_index(anchor, -2, 0),
                   bytes);
            memcpy(pixels + anchor_index(anchor, -2, height - 1 + y),
                   pixels + anchor_index(anchor, -2, height - 1), bytes);
        }
    }
}

void anchor_free(Anchor *anchor) {
    scene_snapshot_free(&anchor->snapshot);
    for (size_t k = 0; k < COUNT_OF(anchor->colors); k++)
        free(anchor->colors[k].storage.items);
    free(anchor->light.storage.items);
    *anchor = (Anchor){0};
}
