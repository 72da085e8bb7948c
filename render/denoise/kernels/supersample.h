// The denoiser's extra primary rays. They sample the analytic lights but do not bounce, and a
// packet covers only one or two pixels, so they are coherent and cheap.
#pragma once

#include "render/film/kernels/row_buffer_access.h"
#include "render/integrators/kernels/specular_chain.h"

enum { BATCH_RAYS = 256 };
enum { MIN_EDGE_RAYS = 16, MAX_EDGE_RAYS = 64, RARE_EDGE_RAYS = 128 };

KERNEL_INLINE int edge_rays(const ResolvedSettings *settings) {
    return settings->samples < MIN_EDGE_RAYS ? MIN_EDGE_RAYS : MAX_EDGE_RAYS;
}

// Some pixels of one row, each with the same number of rays, one after another.
typedef struct {
    const FrameScene *scene;
    int y;
    int ray_bits; // log2 of the rays per pixel
    int pixels;
    uint32_t seed;
    int32_t columns[BATCH_RAYS];
    CameraPacket primaries[BATCH_RAYS / LANES];
} SupersampleBatch;

// Batches of different streams are independent.
KERNEL_INLINE void batch_begin(SupersampleBatch *batch, const FrameScene *scene, int y,
                               int rays_per_pixel, uint32_t stream) {
    batch->seed = ~scene->render_scene->settings.seed - stream;
    batch->scene = scene;
    batch->y = y;
    batch->ray_bits = __builtin_ctz((unsigned)rays_per_pixel);
    batch->pixels = 0;
}

// Returns whether it is now full.
KERNEL_INLINE bool batch_add(SupersampleBatch *batch, int x) {
    batch->columns[batch->pixels++] = x;
    return batch->pixels << batch->ray_bits == BATCH_RAYS;
}

// Returns the number of packets. The last may be padded with spare rays.
KERNEL_INLINE int batch_generate_rays(SupersampleBatch *batch) {
    uint32_t seed = batch->seed;
    int rays = 1 << batch->ray_bits, packets = (batch->pixels * rays + LANES - 1) / LANES;
    for (int packet = 0; packet < packets; packet++) {
        CameraPacket *primary = &batch->primaries[packet];
        Ints ray = ints_iota() + packet * LANES;
        int first = packet * LANES >> batch->ray_bits,
            second = first + 1 < batch->pixels ? first + 1 : first;
        primary->x = ints_select(mask_below(rays), ints_splat(batch->columns[first]),
                                 ints_splat(batch->columns[second]));
        primary->y = ints_splat(batch->y);
        primary->sobol_index =
            sampler_start(primary->x, primary->y, ray & (rays - 1), rays, seed).sobol_index;
    }
    generate_camera_packets(batch->scene, seed, batch->primaries, packets);
    return packets;
}

// Returns the direct signal from the analytic lights.
KERNEL_FUNCTION Real3 trace_supersample(const SupersampleBatch *batch, int packet,
                                        bool with_highlights, FirstHit *first_hit) {
    const FrameScene *scene = batch->scene;
    const CameraPacket *primary = &batch->primaries[packet];
    int grid = supersampled_grid(&scene->render_scene->settings);
    CameraVertex vertex;
    trace_first_vertex(scene, primary, batch->seed, grid, &vertex, first_hit, NULL);
    if (!mask_any(vertex.active))
        return real3_splat(0);
    split_sharp_lobes(&vertex.bsdf, vertex.active); // for the same MIS weights as in the paths
    Mask is_sharp = has_sharp_highlights(&vertex.bsdf) & vertex.active & mask_if(with_highlights);
    vertex.bsdf.has_specular = is_sharp;
    vertex.bsdf.has_glass = mask_none();
    LightSampleContext ctx = light_sample_context(scene, &vertex.si, &vertex.bsdf, &vertex.paths,
                                                  vertex.time, 0, vertex.active);
    ctx.sampler.seed = batch->seed;
    Contribution radiance = sample_all_lights(&ctx, primary->u_light);
    if (mask_any(is_sharp))
        add_highlights(&ctx, &vertex.paths, radiance.specular, sample_2d(ctx.sampler, DIM_BSDF, 0),
                       is_sharp, first_hit);
    return real3_min(radiance.diffuse, real3_splat(MAX_SIGNAL));
}

// Of one pixel's rays, in an order that does not depend on the SIMD width.
KERNEL_INLINE float batch_sum(const SupersampleBatch *batch, const float values[BATCH_RAYS],
                              int pixel) {
    typedef float Float4 __attribute__((vector_size(4 * sizeof(float))));
    Float4 sum = {0}, four;
    for (int ray = pixel << batch->ray_bits; ray < (pixel + 1) << batch->ray_bits; ray += 4) {
        memcpy(&four, values + ray, sizeof four);
        sum += four;
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}
