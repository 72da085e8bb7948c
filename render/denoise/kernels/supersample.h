// The denoiser's extra primary rays. They sample the analytic lights but do not bounce, and a
// packet covers only one or two pixels, so they are coherent and cheap.
#pragma once

#include "render/film/kernels/row_buffer_access.h"
#include "render/integrators/kernels/relief_factor.h"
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
    bool has_pattern;
    int32_t columns[BATCH_RAYS];
    CameraPacket primaries[BATCH_RAYS / LANES];
    // One pixel's samples, up to DIM_LIGHT. Each pixel takes them with a digital shift of its own,
    // which keeps them stratified and costs far less than scrambling.

    Uints pattern[BATCH_RAYS / LANES][DIM_LIGHT + 1];
} SupersampleBatch;

// Batches of different streams are independent.
KERNEL_INLINE void batch_begin(SupersampleBatch *batch, const FrameScene *scene, int y,
                               int rays_per_pixel, uint32_t stream) {
    batch->seed = ~scene->render_scene->settings.seed - stream;
    batch->scene = scene;
    batch->y = y;
    batch->ray_bits = __builtin_ctz((unsigned)rays_per_pixel);
    batch->pixels = 0;
    batch->has_pattern = false;
}

// Returns whether it is now full.
KERNEL_INLINE bool batch_add(SupersampleBatch *batch, int x) {
    batch->columns[batch->pixels++] = x;
    return batch->pixels << batch->ray_bits == BATCH_RAYS;
}

KERNEL_INLINE void batch_draw_pattern(SupersampleBatch *batch) {
    int rays = 1 << batch->ray_bits;
    for (int packet = 0; packet * LANES < rays; packet++) {
        Sampler sampler =
            sampler_start(ints_splat(0), ints_splat(batch->y / 8),
                          (ints_iota() + packet * LANES) & (rays - 1), rays, batch->seed);
        for (SampleDim dim = 0; dim <= DIM_LIGHT; dim++)
            batch->pattern[packet][dim] = sample_bits(sampler, dim, 0);
    }
    batch->has_pattern = true;
}

// Returns the number of packets. The last may be padded with spare rays.
KERNEL_FUNCTION int batch_generate_rays(SupersampleBatch *batch) {
    uint32_t seed = batch->seed;
    int rays = 1 << batch->ray_bits, packets = (batch->pixels * rays + LANES - 1) / LANES;
    if (packets && !batch->has_pattern)
        batch_draw_pattern(batch);
    for (int packet = 0; packet < packets; packet++) {
        CameraPacket *primary = &batch->primaries[packet];
        Ints ray = (ints_iota() + packet * LANES) & (rays - 1);
        int first = packet * LANES >> batch->ray_bits,
            second = first + 1 < batch->pixels ? first + 1 : first;
        primary->x = ints_select(mask_below(rays), ints_splat(batch->columns[first]),
                                 ints_splat(batch->columns[second]));
        primary->y = ints_splat(batch->y);
        primary->is_central = false;
        Uints shift = hash_bits((Uints)(primary->x | primary->y << 16), seed, DIM_PIXEL, 0);
        primary->sobol_index = reverse_bits(shift << batch->ray_bits | (Uints)ray);
        // Within their strata, neighbouring pixels' times differ widely, so a streak's errors
        // cancel.
        Uints time_shift = (shift * 0x297a2d39U & ~(UINT32_MAX >> batch->ray_bits)) |
                           r2_sequence_bits(primary->x, primary->y) >> batch->ray_bits;
        const Uints *pattern = batch->pattern[(packet * LANES & (rays - 1)) / LANES];
        CameraSample sample = {sample_from_bits(pattern[DIM_PIXEL] ^ shift),
                               sample_from_bits(pattern[DIM_LENS] ^ shift * 0x2c1b3c6dU),
                               sample_from_bits(pattern[DIM_TIME] ^ time_shift)};
        primary->u_light = sample_from_bits(pattern[DIM_LIGHT] ^ shift * 0x735a2d97U);
        primary->rays = camera_rays(batch->scene, primary->x, primary->y, &sample);
    }
    return packets;
}

// A plane's value at each ray's pixel. `x` is that of a packet, which has at most two.
KERNEL_INLINE Real read_at_pixels(RowCursor row, int plane, Ints x, bool has_two) {
    const float *values = cursor_plane(row, plane);
    Real first = broadcast_bits(values + x[0]);
    return has_two
               ? real_select(mask_below(LANES / 2), first, broadcast_bits(values + x[LANES - 1]))
               : first;
}

KERNEL_INLINE Real3 read3_at_pixels(RowCursor row, int plane, Ints x, bool has_two) {
    return (Real3){read_at_pixels(row, plane, x, has_two),
                   read_at_pixels(row, plane + 1, x, has_two),
                   read_at_pixels(row, plane + 2, x, has_two)};
}

// Returns the direct light from the analytic lights: for an edge, as it is seen, and else as the
// filter takes it, without highlights or the shading of bumps. Only an edge has `layers` to set.
KERNEL_FUNCTION Real3 trace_supersample(const SupersampleBatch *batch, int packet,
                                        FirstHit *first_hit, LayerSample *layers) {
    bool for_edge = layers != NULL;
    const FrameScene *scene = batch->scene;
    const CameraPacket *primary = &batch->primaries[packet];
    int grid = supersampled_grid(&scene->render_scene->settings);
    CameraVertex vertex;
    vertex.layers = layers;
    if (layers)
        layers->bounce = NULL;
    trace_first_vertex(scene, primary, batch->seed, grid, &vertex, first_hit, NULL);
    if (!mask_any(vertex.active))
        return real3_splat(0);
    split_sharp_lobes(&vertex.bsdf, vertex.active); // for the same MIS weights as in the paths
    Mask is_sharp = has_sharp_highlights(&vertex.bsdf) & vertex.active & mask_if(for_edge);
    vertex.bsdf.has_specular = is_sharp;
    vertex.bsdf.has_glass = mask_none();
    LightSampleContext ctx = light_sample_context(scene, &vertex.si, &vertex.bsdf, &vertex.paths,
                                                  vertex.time, 0, vertex.active);
    ctx.sampler.seed = batch->seed;
    Contribution radiance = sample_all_lights(&ctx, primary->u_light);
    if (mask_any(is_sharp))
        add_highlights(&ctx, &vertex.paths, radiance.specular, sample_2d(ctx.sampler, DIM_BSDF, 0),
                       is_sharp, first_hit);
    if (emitters_shade_relief(scene)) {
        Real factor = emitter_relief_factor(scene, &vertex.si, &vertex.bsdf, vertex.active);
        first_hit->diffuse = real3_scale(first_hit->diffuse, factor);
        radiance.diffuse = real3_scale(radiance.diffuse, 1 / factor);
    }
    if (!for_edge)
        radiance.diffuse = real3_scale(
            radiance.diffuse, 1 / relief_factor(scene, &vertex.si, &vertex.bsdf, vertex.active));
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
