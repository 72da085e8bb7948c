// The denoiser's extra rays. They look for the lamps but do not bounce, and a packet's lanes hold
// rays through only one or two pixels, so they stay together and are cheap.
#pragma once

#include "render/denoise/kernels/row_buffer_access.h"
#include "render/integrators/kernels/highlight.h"

enum { BATCH_RAYS = 256 };

// Some pixels of one row, each with the same number of rays, one after another.
typedef struct {
    const FrameScene *stage;
    int y;
    int ray_bits; // a pixel has 2 to this power of rays
    int pixels;
    int32_t columns[BATCH_RAYS];
    Launch launches[BATCH_RAYS / LANES];
} Batch;

KERNEL_INLINE void batch_begin(Batch *batch, const FrameScene *stage, int y, int rays_a_pixel) {
    batch->stage = stage;
    batch->y = y;
    batch->ray_bits = __builtin_ctz((unsigned)rays_a_pixel);
    batch->pixels = 0;
}

// Returns whether it is now full.
KERNEL_INLINE bool batch_add(Batch *batch, int x) {
    batch->columns[batch->pixels++] = x;
    return batch->pixels << batch->ray_bits == BATCH_RAYS;
}

// Returns the number of packets. The last may be filled out with spare rays.
KERNEL_INLINE int batch_launch(Batch *batch) {
    uint32_t seed = ~batch->stage->render_scene->plan.seed;
    int rays = 1 << batch->ray_bits, packets = (batch->pixels * rays + LANES - 1) / LANES;
    for (int packet = 0; packet < packets; packet++) {
        Launch *launch = &batch->launches[packet];
        Ints ray = ints_counting() + packet * LANES;
        int first = packet * LANES >> batch->ray_bits,
            second = first + 1 < batch->pixels ? first + 1 : first;
        launch->x = ints_select(mask_below(rays), ints_all(batch->columns[first]),
                                ints_all(batch->columns[second]));
        launch->y = ints_all(batch->y);
        launch->turn = dice_for(launch->x, launch->y, ray & (rays - 1), rays, seed).turn;
    }
    launch_all(batch->stage, seed, batch->launches, packets);
    return packets;
}

// Returns the direct signal, as far as it comes from lamps.
KERNEL_FUNCTION Real3 look_closely(const FrameScene *stage, const Launch *launch,
                                   bool with_highlights, Sight *sight) {
    Spots spots;
    Scatterer scatterer;
    int grid = stage->render_scene->plan.grid;
    look_along(stage, launch, grid > 4 ? grid : 4, sight, &spots, &scatterer);
    if (!mask_any(sight->found))
        return real3_of(0);
    Mask polished = holds_highlights(&scatterer) & mask_if(with_highlights);
    scatterer.glossy = polished;
    scatterer.glassy = mask_none();
    Lit lit = {{clear_of(&spots, mask_none()), spots.normal, launch->rays.time},
               .active = sight->found,
               .glass_answers = mask_none(),
               .stage = stage,
               .spots = &spots,
               .scatterer = &scatterer};
    Response light = light_from_all_lamps(&lit, launch->light);
    if (mask_any(polished))
        add_highlights(&lit, light.gloss,
                       roll((Dice){launch->turn, ~stage->render_scene->plan.seed}, USE_BOUNCE, 0),
                       polished, sight);
    return real3_min(light.matte, real3_of(MAX_SIGNAL));
}

// Of one pixel's rays, in an order that no lane width changes.
KERNEL_INLINE float batch_sum(const Batch *batch, const float values[BATCH_RAYS], int pixel) {
    typedef float Four __attribute__((vector_size(4 * sizeof(float))));
    Four sum = {0}, four;
    for (int ray = pixel << batch->ray_bits; ray < (pixel + 1) << batch->ray_bits; ray += 4) {
        memcpy(&four, values + ray, sizeof four);
        sum += four;
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}
