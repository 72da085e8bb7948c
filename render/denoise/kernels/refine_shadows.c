// Adaptive sampling of direct light: penumbrae get more camera and shadow rays before filtering.
#include "render/denoise/denoise.h"
#include "render/denoise/kernels/edges.h"
#include "render/denoise/kernels/soft_light.h"
#include "render/denoise/kernels/supersample.h"

// A penumbra's faint fringe shows if its light is very bright, though all of a pixel's rays may
// miss it. So the variance nearby counts too, at this weight.
#define NEARBY_WEIGHT 0.01f

DenoiseRowKernel KERNEL_VARIANT(refine_shadows_row);

// Adds the batch's rays to the direct signal of its pixels, and empties it.
static void refine_batch(SupersampleBatch *batch, RowCursor guides, RowCursor signals,
                         int earlier_rays) {
    enum { COUNT = 3, SQUARES, SUMS };
    float values[SUMS][BATCH_RAYS];
    for (int packet = 0, packets = batch_generate_rays(batch); packet < packets; packet++) {
        const CameraPacket *primary = &batch->primaries[packet];
        FirstHit first_hit;
        Real3 direct = trace_supersample(batch, packet, &first_hit, NULL);
        Real key = read_at_pixels(guides, GUIDE_KEY, primary->x, 1 << batch->ray_bits < LANES);
        Mask same = ints_equal(first_hit.guides[SURFACE_DIFFUSE].key, (Ints)key);
        direct = real3_where(same, direct);
        const Real columns[SUMS] = {direct.x, direct.y, direct.z, real_where(same, real_splat(1)),
                                    real3_dot(direct, direct)};
        UNROLLED for (int k = 0; k < SUMS; k++)
            real_store_unaligned(values[k] + packet * LANES, columns[k]);
    }
    for (int pixel = 0; pixel < batch->pixels; pixel++) {
        RowCursor signal = cursor_offset(signals, batch->columns[pixel]);
        float own_count = cursor_plane(guides, GUIDE_COUNT)[batch->columns[pixel]],
              before = own_count + (float)earlier_rays,
              count = batch_sum(batch, values[COUNT], pixel);
        if (count < 2)
            continue;
        float deviations = batch_sum(batch, values[SQUARES], pixel), weight = 1 / (before + count);
        for (int k = 0; k < 3; k++) {
            float sum = batch_sum(batch, values[k], pixel), *mean = cursor_plane(signal, k);
            deviations -= sum * sum / count;
            *mean = (*mean * before + sum) * weight;
        }
        float *variance = cursor_plane(signal, VARIANCE_PLANE);
        *variance =
            0.5f * weight * ((deviations > 0 ? deviations / (count - 1) : 0) + *variance * before);
        // Even if no ray found light, the filter may bring some from noisy neighbours.
        *variance =
            fmaxf(*variance, NEARBY_WEIGHT * own_count * weight *
                                 cursor_plane(guides, GUIDE_DIRECT_NOISE)[batch->columns[pixel]]);
    }
    batch->pixels = 0;
}

KERNEL_INLINE Mask has_noisy_shadow(RowCursor guide, RowCursor signal, float max_error) {
    Real3 albedo = cursor_read3(guide, GUIDE_DIFFUSE);
    Real3 light = real3_add(cursor_read3(signal, SIGNAL_DIRECT * PLANES_PER_SIGNAL),
                            cursor_read3(signal, SIGNAL_INDIRECT * PLANES_PER_SIGNAL));
    Real variance = real_max(cursor_read(signal, VARIANCE_PLANE),
                             NEARBY_WEIGHT * cursor_read(guide, GUIDE_DIRECT_NOISE)) *
                    real3_dot(albedo, albedo) * (1.f / 3);
    return real_less(real_splat(max_error * max_error),
                     display_variance(variance, real3_dot(albedo, light))) &
           ints_have_bit((Ints)cursor_read(guide, GUIDE_KEY), KEY_DIFFUSE);
}

void KERNEL_VARIANT(refine_shadows_row)(const FrameScene *scene, const RenderBuffers *buffers,
                                        int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    RowWindow rows = row_window_at(scene, buffers, 1, y);
    RowCursor guides = rows.guides[1], signals = rows.signals[1];
    // Each stage is for the pixels whose displayed standard error is still over its limit.
    // A caustic's rim is far brighter than its pixel, so most rays miss it and hide its variance.
    const struct {
        int rays;
        float max_error;
    } stages[] = {{8, 0.012f}, {32, 0.018f}, {256, scene->caustics.casters.count ? 0.02f : 0.06f}};
    int earlier_rays = 0;
    for (uint32_t stage = 0; scene->lights.count && stage < COUNT_OF(stages); stage++) {
        if (settings->samples > stages[stage].rays)
            continue;
        float max_error =
            stages[stage].max_error * (has_only_soft_boxes(scene) ? SOFT_LIGHT_ERROR : 1);
        SupersampleBatch batch;
        batch_begin(&batch, scene, y, stages[stage].rays, 1 + stage);
        for (int x = 0; x < settings->width; x += LANES) {
            if (!cells_are_drawn(buffers->cells, x, y, LANES))
                continue;
            RowCursor guide = cursor_offset(guides, x);
            Mask noisy = has_noisy_shadow(guide, cursor_offset(signals, x), max_error);
            // Edges get their rays in remodulation.
            if (mask_any(noisy))
                noisy = mask_and_not(noisy, edges_at(&rows, x, near_streak(&rows, x)));
            for (unsigned remaining = mask_bits(noisy); remaining; remaining &= remaining - 1)
                if (batch_add(&batch, x + __builtin_ctz(remaining)))
                    refine_batch(&batch, guides, signals, earlier_rays);
        }
        refine_batch(&batch, guides, signals, earlier_rays);
        earlier_rays += stages[stage].rays;
    }
}
