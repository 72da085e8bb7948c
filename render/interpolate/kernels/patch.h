// Traces single pixels that the anchors disagree on, as the denoiser traces edges: with camera and
// shadow rays only. The rest of their light is taken from the anchors.
#pragma once

#include "render/denoise/kernels/supersample.h"
#include "render/film/kernels/tonemap.h"
#include "render/integrators/kernels/anchor_light.h"

// A surface that is in neither anchor is mostly in a crack, where less light arrives than beside
// it.
#define CRACK_LIGHT 0.6f

// If more of a pixel's rays than this share get no light to trust, its cell is drawn instead.
#define MAX_DOUBTFUL_RAYS 0.6f

// What a batch's rays found. The colour is first, and is weighted.
enum { PATCH_COVERAGE = 3, PATCH_WEIGHT, PATCH_DOUBTFUL, PATCH_VALUES };

KERNEL_INLINE void trace_patch_packet(const SupersampleBatch *batch,
                                      const Reprojection *reprojection, int packet,
                                      float values[PATCH_VALUES][BATCH_RAYS]) {
    FirstHit hit;
    LayerSample layers;
    Real3 direct = trace_supersample(batch, packet, &hit, &layers);
    AnchorQuery query = anchor_query(&batch->primaries[packet], &hit, direct);
    InterpolatedLight light;
    interpolate_light(batch->scene, reprojection, &query, NEIGHBOURHOOD, hit.found, &light);
    Mask is_lost = mask_and_not(hit.found, light.matches[0] | light.matches[1]),
         is_disputed = mask_and_not(light.matches[0] & light.matches[1], light.agrees);
    Real3 color =
        real3_scale(real3_add_scaled(query.direct,
                                     remodulate_indirect(hit.diffuse, hit.specular, light.signals),
                                     real_select(is_lost, real_splat(CRACK_LIGHT), real_splat(1))),
                    hit.weight);
    Real coverage = sample_coverage(batch->scene, &hit, &layers),
         doubt = real_where(is_lost | is_disputed, real_splat(1));
    if (has_lit_layers(batch->scene)) // the anchors do not keep their light
        doubt = real_select(ints_have_bit(layer_guide(&layers).key, KEY_LAYERS),
                            real_splat(BATCH_RAYS), doubt);
    const Real columns[PATCH_VALUES] = {color.x, color.y, color.z, coverage, coverage * hit.weight,
                                        doubt};
    UNROLLED for (int k = 0; k < PATCH_VALUES; k++)
        real_store_unaligned(values[k] + packet * LANES, columns[k]);
}

// Writes the batch's pixels, and empties it. `modes` are of their row of cells.
static void patch_pixels(SupersampleBatch *batch, const Reprojection *reprojection, uint8_t *modes,
                         Image *image) {
    float values[PATCH_VALUES][BATCH_RAYS], rays = (float)(1 << batch->ray_bits);
    for (int packet = 0, packets = batch_generate_rays(batch); packet < packets; packet++)
        trace_patch_packet(batch, reprojection, packet, values);
    for (int first = 0; first < batch->pixels; first += LANES) {
        Real sums[PATCH_VALUES] = {0};
        Ints x = {0};
        int count = batch->pixels - first < LANES ? batch->pixels - first : LANES;
        for (int lane = 0; lane < count; lane++) {
            x[lane] = batch->columns[first + lane];
            for (int k = 0; k < PATCH_VALUES; k++)
                sums[k][lane] = batch_sum(batch, values[k], first + lane);
        }
        PackedPixels pixels = tonemap(&batch->scene->render_scene->settings,
                                      real3_scale((Real3){sums[0], sums[1], sums[2]},
                                                  1 / real_maxf(sums[PATCH_WEIGHT], 1e-9f)),
                                      sums[PATCH_COVERAGE] / rays, x, ints_splat(batch->y));
        for (int lane = 0; lane < count; lane++) {
            write_pixels(&pixels, lane, 1, image, x[lane], batch->y);
            if (sums[PATCH_DOUBTFUL][lane] > MAX_DOUBTFUL_RAYS * rays)
                modes[x[lane] / CELL_SIDE] = CELL_RELIGHT;
        }
    }
    batch->pixels = 0;
}
