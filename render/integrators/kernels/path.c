// Path tracer's tile loop: one wavefront per sample, accumulated for the image or for the denoiser.
#include "render/film/kernels/row_buffer_access.h"
#include "render/film/kernels/tonemap.h"
#include "render/integrators/integrators.h"
#include "render/integrators/kernels/camera_paths.h"

_Static_assert(PATH_TILE_WIDTH *PATH_TILE_HEIGHT == STREAM_RAYS,
               "a wave has one path for each pixel of a tile");

// Noise below this fraction of a pixel's radiance is not filtered.
#define NOISE_THRESHOLD 0.006f

PathTileKernel KERNEL_VARIANT(path_render_tile);

// Sums over the samples of a packet's pixels. All but the first two are for the denoiser; see
// row_buffer.h.
typedef struct {
    Real3 value;
    Real coverage;
    Real3 emission, diffuse, specular;
    Real3 first_color;
    Real mixed;
    Ints key;
    Real count, footprint, alpha, blur;
    Real3 normal, point;
    Real3 signals[SIGNALS];
    Real squares[SIGNALS];
} PixelSums;

KERNEL_INLINE void accumulate_guides(PixelSums *sums, const PixelSamples *samples, int signals) {
    const FirstHit *first_hit = &samples->first_hit;
    sums->emission = real3_add(sums->emission, first_hit->emission);
    sums->diffuse = real3_add(sums->diffuse, first_hit->diffuse);
    sums->specular = real3_add(sums->specular, first_hit->specular);
    Mask same = ints_equal(first_hit->key, sums->key);
    Mask differs =
        colors_differ(real3_add(first_hit->diffuse, first_hit->emission), sums->first_color) |
        ints_equal(first_hit->key & ~KEY_DIFFUSE, ints_splat(KEY_SUBPIXEL));
    sums->mixed = real_select(mask_and_not(same, differs), sums->mixed, real_splat(1));
    same &= first_hit->found;
    sums->count += real_where(same, real_splat(1));
    sums->normal = real3_add(sums->normal, real3_where(same, first_hit->normal));
    for (int k = 0; k < signals; k++) {
        Real3 signal = real3_where(same, real3_min(samples->signals[k], real3_splat(MAX_SIGNAL)));
        sums->signals[k] = real3_add(sums->signals[k], signal);
        sums->squares[k] += real3_dot(signal, signal);
    }
}

KERNEL_INLINE void accumulate_samples(const FrameScene *scene, PixelSums *sums,
                                      const PixelSamples *samples, bool is_first) {
    const FirstHit *first_hit = &samples->first_hit;
    Real3 value =
        remodulate(first_hit->emission, first_hit->diffuse, first_hit->specular, samples->signals);
    Real coverage = real_where(
        first_hit->found | mask_if(!scene->render_scene->settings.transparent), real_splat(1));
    sums->value = is_first ? value : real3_add(sums->value, value);
    sums->coverage = is_first ? coverage : sums->coverage + coverage;
    if (!scene->render_scene->settings.denoise)
        return;
    if (is_first)
        *sums = (PixelSums){value,
                            coverage,
                            .first_color = real3_add(first_hit->diffuse, first_hit->emission),
                            .key = first_hit->key,
                            .footprint = real_where(first_hit->found, first_hit->footprint),
                            .blur = first_hit->blur,
                            .alpha = real_where(first_hit->found, first_hit->alpha),
                            .point = real3_where(first_hit->found, first_hit->point)};
    accumulate_guides(sums, samples, signal_count(scene));
}

// The rows of a packet in a RowBuffer.
typedef struct {
    RowCursor rows[PACKET_HEIGHT];
} PacketRows;

KERNEL_INLINE PacketRows packet_rows_at(const RowBuffer *buffer, int left, int top) {
    PacketRows block;
    for (int row = 0; row < PACKET_HEIGHT; row++)
        block.rows[row] = cursor_at(buffer, left, top + row);
    return block;
}

KERNEL_INLINE void packet_write(const PacketRows *block, int plane, Real a) {
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy(cursor_plane(block->rows[row], plane), (const float *)&a + row * PACKET_WIDTH,
               PACKET_WIDTH * sizeof(float));
}

KERNEL_INLINE void packet_write3(const PacketRows *block, int plane, Real3 a) {
    packet_write(block, plane, a.x);
    packet_write(block, plane + 1, a.y);
    packet_write(block, plane + 2, a.z);
}

static void store_sums(const FrameScene *scene, const RenderBuffers *buffers, const PixelSums *sums,
                       int left, int top) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Real inverse_samples = real_splat(1 / (float)settings->samples),
         inverse_count = 1 / real_maxf(sums->count, 1);
    // How far packets overhang the image depends on the SIMD width, so those lanes must have no
    // effect.
    Mask in_image = ints_less(packet_columns(left), ints_splat(settings->width));
    PacketRows guides = packet_rows_at(&buffers->guides, left, top),
               signals = packet_rows_at(pass_input(buffers, 0), left, top);
    packet_write(&guides, GUIDE_KEY, real_where(in_image, (Real)sums->key));
    packet_write(&guides, GUIDE_COUNT, sums->count);
    packet_write3(&guides, GUIDE_NORMAL, real3_scale(sums->normal, inverse_count));
    packet_write3(&guides, GUIDE_POINT, sums->point);
    packet_write(&guides, GUIDE_FOOTPRINT, sums->footprint);
    packet_write(&guides, GUIDE_BLUR, sums->blur);
    packet_write(&guides, GUIDE_ALPHA, sums->alpha);
    Real threshold =
        NOISE_THRESHOLD * NOISE_THRESHOLD * distance_squared(sums->value, sums->emission);
    packet_write(&guides, GUIDE_DIFFUSE_THRESHOLD,
                 threshold / (real3_dot(sums->diffuse, sums->diffuse) + 1e-9f));
    packet_write(&guides, GUIDE_SPECULAR_THRESHOLD,
                 threshold / (real3_dot(sums->specular, sums->specular) + 1e-9f));
    packet_write3(&guides, GUIDE_EMISSION, real3_scale(sums->emission, inverse_samples));
    packet_write3(&guides, GUIDE_DIFFUSE, real3_scale(sums->diffuse, inverse_samples));
    packet_write3(&guides, GUIDE_SPECULAR, real3_scale(sums->specular, inverse_samples));
    packet_write3(&guides, GUIDE_RAW, real3_scale(sums->value, inverse_samples));
    packet_write(&guides, GUIDE_COVERAGE, sums->coverage / (float)settings->samples);
    packet_write(&guides, GUIDE_MIXED, sums->mixed);
    for (int k = 0; k < signal_count(scene); k++) {
        Real3 mean = real3_scale(sums->signals[k], inverse_count);
        packet_write3(&signals, k * PLANES_PER_SIGNAL, mean);
        packet_write(&signals, k * PLANES_PER_SIGNAL + VARIANCE_PLANE,
                     real_maxf(sums->squares[k] - real3_dot(mean, sums->signals[k]), 0));
    }
}

void KERNEL_VARIANT(path_render_tile)(const FrameScene *scene, const RenderBuffers *buffers,
                                      Image *image, int left, int top) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    CameraPacket primaries[STREAM_PACKETS];
    PixelSums pixel_sums[STREAM_PACKETS];
    PixelSamples samples[STREAM_PACKETS];
    Wavefront wavefront;
    wavefront.scene = scene;
    wavefront.packets = 0;
    for (int y = top; y < top + PATH_TILE_HEIGHT && y < settings->height; y += PACKET_HEIGHT) {
        for (int x = left; x < left + PATH_TILE_WIDTH && x < settings->width; x += PACKET_WIDTH) {
            primaries[wavefront.packets].x = packet_columns(x);
            primaries[wavefront.packets++].y = packet_rows(y);
        }
    }
    int sample = 0;
    do {
        for (CameraPacket *primary = primaries; primary < primaries + wavefront.packets; primary++)
            primary->sobol_index = sampler_start(primary->x, primary->y, ints_splat(sample),
                                                 settings->samples, settings->seed)
                                       .sobol_index;
        generate_camera_packets(scene, settings->seed, primaries, wavefront.packets);
        trace_camera_paths(&wavefront, primaries, samples);
        for (int packet = 0; packet < wavefront.packets; packet++)
            accumulate_samples(scene, &pixel_sums[packet], &samples[packet], sample == 0);
    } while (++sample < settings->samples);
    for (int packet = 0; packet < wavefront.packets; packet++) {
        const PixelSums *sums = &pixel_sums[packet];
        if (settings->denoise)
            store_sums(scene, buffers, sums, primaries[packet].x[0], primaries[packet].y[0]);
        else
            tonemap_packet(settings, real3_scale(sums->value, 1 / real_maxf(sums->coverage, 1)),
                           sums->coverage / (float)settings->samples, primaries[packet].x[0],
                           primaries[packet].y[0], image);
    }
}
