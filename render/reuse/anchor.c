#include "render/reuse/anchor.h"

static size_t pitch_for(int width) {
    return (pool_range_count((size_t)width, ANCHOR_MARGIN) + 2) * ANCHOR_MARGIN;
}

static size_t pixel_count(int width, int height) {
    return pitch_for(width) * (size_t)(height + 2 * ANCHOR_SPARE_ROWS);
}

void anchor_reshape(Anchor *anchor, int width, int height) {
    anchor->pitch = pitch_for(width);
    for (size_t k = 0; k < COUNT_OF(anchor->colors); k++)
        ALIGNED_RESIZE(anchor->colors[k], pixel_count(width, height));
    ALIGNED_RESIZE(anchor->light, pixel_count(width, height));
}

size_t anchor_bytes(int width, int height) {
    return pixel_count(width, height) * (2 * sizeof(uint32_t) + sizeof(AnchorLight));
}

void anchor_free(Anchor *anchor) {
    free(anchor->snapshot.instances.items);
    for (size_t k = 0; k < COUNT_OF(anchor->colors); k++)
        free(anchor->colors[k].storage.items);
    free(anchor->light.storage.items);
    *anchor = (Anchor){0};
}
