// Traces single pixels that the anchors disagree on, as the denoiser traces edges: with camera and
// shadow rays only. The rest of their light is taken from the anchors.
#pragma once

#include "render/denoise/kernels/supersample.h"
#include "render/film/kernels/tonemap.h"
#include "render/reuse/kernels/anchor_lookup.h"

// A batch's pixels are in one row, and each has a whole number of packets.
static void patch_pixels(SupersampleBatch *batch, const Reprojection *reprojection, Image *image) {
    const ResolvedSettings *settings = &batch->scene->render_scene->settings;
    enum { COVERAGE = 3, WEIGHT, SUMS };
    float values[SUMS][BATCH_RAYS];
    for (int packet = 0, packets = batch_generate_rays(batch); packet < packets; packet++) {
        FirstHit hit;
        Real3 signals[SIGNALS] = {trace_supersample(batch, packet, true, &hit)};
        const CameraPacket *primary = &batch->primaries[packet];
        AnchorQuery query = {primary->x,
                             primary->y,
                             {hit.guides[SURFACE_DIFFUSE].key, hit.guides[SURFACE_SPECULAR].key},
                             hit.point};
        if (mask_any(hit.found))
            borrow_anchor_signals(batch->scene, reprojection, &query, hit.found, signals);
        Real3 color =
            real3_scale(real3_add(remodulate_direct(hit.emission, hit.diffuse, signals[SIGNAL_DIRECT]),
                                  remodulate_indirect(hit.diffuse, hit.specular, signals)),
                        hit.weight);
        Mask covers = hit.found | mask_if(!settings->transparent);
        const Real columns[SUMS] = {color.x, color.y, color.z, real_where(covers, real_splat(1)),
                                    real_where(covers, hit.weight)};
        UNROLLED for (int k = 0; k < SUMS; k++)
            real_store_unaligned(values[k] + packet * LANES, columns[k]);
    }
    for (int first = 0; first < batch->pixels; first += LANES) {
        Real sums[SUMS] = {0};
        Ints x = {0};
        int count = batch->pixels - first < LANES ? batch->pixels - first : LANES;
        for (int lane = 0; lane < count; lane++) {
            x[lane] = batch->columns[first + lane];
            for (int k = 0; k < SUMS; k++)
                sums[k][lane] = batch_sum(batch, values[k], first + lane);
        }
        PackedPixels pixels = tonemap(
            settings, real3_scale((Real3){sums[0], sums[1], sums[2]}, 1 / real_maxf(sums[WEIGHT], 1e-9f)),
            sums[COVERAGE] / (float)(1 << batch->ray_bits), x, ints_splat(batch->y));
        for (int lane = 0; lane < count; lane++)
            write_pixels(&pixels, lane, 1, image, x[lane], batch->y);
    }
    batch->pixels = 0;
}
