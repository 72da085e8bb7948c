// Albedo remodulation: the filtered signals times the unfiltered albedo. Edges get more rays
// instead, by their contrast.
#include "core/model/input_limits.h"
#include "render/denoise/denoise.h"
#include "render/denoise/kernels/edge_rays.h"

// Edges get rays by their contrast, from half of edge_rays to twice as many. Then come the few
// pixels that those have shown to need far more.
enum { FAINT_EDGES, PLAIN_EDGES, STRONG_EDGES, RARE_EDGES, EDGE_CLASSES };
static const float MIN_CONTRASTS[RARE_EDGES] = {0.01f, 0.025f, 0.11f};

DenoiseRowKernel KERNEL_VARIANT(remodulate_row);

KERNEL_INLINE Real3 remodulated(const RowWindow *rows, int row, int x) {
    RowCursor guide = cursor_offset(rows->guides[row], x),
              signal = cursor_offset(rows->signals[row], x);
    Real3 signals[SIGNALS] = {cursor_read3(signal, SIGNAL_DIRECT * PLANES_PER_SIGNAL),
                              cursor_read3(signal, SIGNAL_INDIRECT * PLANES_PER_SIGNAL)};
    if (signal_count(rows->scene) == SIGNALS)
        signals[SIGNAL_SPECULAR] = cursor_read3(signal, SIGNAL_SPECULAR * PLANES_PER_SIGNAL);
    if (rows->scene->render_scene->materials.any_relief)
        signals[SIGNAL_DIRECT] =
            real3_scale(signals[SIGNAL_DIRECT], cursor_read(guide, GUIDE_RELIEF));
    Real3 diffuse = cursor_read3(guide, GUIDE_DIFFUSE);
    Real3 emission = cursor_read3(guide, GUIDE_EMISSION);
    if (has_lit_layers(rows->scene))
        emission = real3_add(
            emission,
            real3_mul(cursor_read3(guide, GUIDE_LAYER_ALBEDO),
                      real3_add(cursor_read3(signal, SIGNAL_LAYER_DIRECT * PLANES_PER_SIGNAL),
                                cursor_read3(signal, SIGNAL_LAYER_INDIRECT * PLANES_PER_SIGNAL))));
    return real3_add(remodulate_direct(emission, diffuse, signals[SIGNAL_DIRECT]),
                     remodulate_indirect(diffuse, cursor_read3(guide, GUIDE_SPECULAR), signals));
}

// The standard deviation of one ray through the pixel, as displayed. Its own samples may all have
// missed the edge, so the difference from its neighbours counts too.
KERNEL_INLINE Real edge_contrast(const RowWindow *rows, int x, Real3 color) {

    Real largest = real_splat(0);
    UNROLLED for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
        int column = x + SIDES[side][1];
        Real difference = distance_squared(remodulated(rows, SIDES[side][0], column), color);
        largest = real_max(largest, real_where(is_neighbour(rows, x, side), difference));
    }
    Real spread = cursor_read(cursor_offset(rows->guides[1], x), GUIDE_SPREAD);
    Real variance = 0.1f * largest + spread;
    Real brightness = real3_sum(color);
    return real_sqrt(variance / (4 * (brightness + 0.03f) * real_maxf(brightness * (1.f / 3), 1)));
}

KERNEL_INLINE void queue_edges(SupersampleBatch *batch, SupersampleBatch *second_try,
                               const RowWindow *rows, int x, Mask edges) {
    for (unsigned remaining = mask_bits(edges); remaining; remaining &= remaining - 1)
        if (batch_add(batch, x + __builtin_ctz(remaining)))
            resolve_edge_batch(batch, second_try, rows);
}

void KERNEL_VARIANT(remodulate_row)(const FrameScene *scene, const RenderBuffers *buffers, int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    RowWindow rows = row_window_at(scene, buffers, ATROUS_PASSES, y);
    bool streaks[MAX_IMAGE_SIDE];
    rows.streaks = streaks;
    SupersampleBatch batches[EDGE_CLASSES];
    for (int k = 0; k < EDGE_CLASSES; k++)
        batch_begin(&batches[k], scene, y,
                    k == RARE_EDGES ? RARE_EDGE_RAYS : edge_rays(settings) / 2 << k, 0);

    for (int x = 0; x < settings->width; x += LANES) {
        if (!cells_are_drawn(buffers->cells, x, y, LANES))
            continue;
        prefetch_planes(&rows.guides[2], 1, x, GUIDE_EMISSION, GUIDE_COVERAGE - GUIDE_EMISSION);
        prefetch_planes(&rows.guides[2], 1, x, GUIDE_MIXED, 1);
        Mask streak = near_streak(&rows, x), edges = edges_at(&rows, x, streak);
        Real3 color = remodulated(&rows, 1, x);
        Real contrast = real_splat(0);
        if (mask_any(edges)) {
            contrast = edge_contrast(&rows, x, color);
            // A streak may be in no sample, and what lies behind a transparent image is not known.
            contrast = real_select(streak | mask_if(settings->transparent),
                                   real_maxf(contrast, MIN_CONTRASTS[PLAIN_EDGES]), contrast);
            edges &= real_less_equal(real_splat(MIN_CONTRASTS[FAINT_EDGES]), contrast);
        }
        RowCursor guide = cursor_offset(rows.guides[1], x);
        cursor_write3(guide, GUIDE_COLOR,
                      real3_select(edges, cursor_read3(guide, GUIDE_COLOR), color));
        if (!mask_any(edges))
            continue;
        for (int lane = 0; lane < LANES; lane++)
            streaks[x + lane] = mask_bits(streak) >> lane & 1;
        for (int k = STRONG_EDGES; k >= 0; k--) {
            Mask chosen = edges & real_less_equal(real_splat(MIN_CONTRASTS[k]), contrast);
            queue_edges(&batches[k], &batches[RARE_EDGES], &rows, x, chosen);
            edges = mask_and_not(edges, chosen);
        }
    }
    for (int k = 0; k < EDGE_CLASSES; k++)
        resolve_edge_batch(&batches[k], k == RARE_EDGES ? NULL : &batches[RARE_EDGES], &rows);
}
