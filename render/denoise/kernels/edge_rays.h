// Edge supersampling. Where a pixel holds an edge or a blur, a few samples cannot estimate each
// surface's coverage, so more primary rays are traced there. They sample the analytic lights, but
// take all other light from neighbouring pixels of the same surface.
#pragma once

#include "render/denoise/kernels/edges.h"
#include "render/denoise/kernels/supersample.h"

// The relative error of indirect light that is taken from neighbouring pixels, for a surface that
// is the main one of some of them, for one that is not, and for one that is smaller than a pixel.
#define NEIGHBOUR_ERROR 0.06f
#define SUBPIXEL_ERROR 0.22f
#define SLIVER_ERROR 0.5f

typedef struct {
    Real3 signal;
    Mask is_matched; // by a pixel of the same surface
    Mask is_found;   // or at least of one that is like it
} BorrowedSignal;

// The filtered signal for rays through pixels `x`, from the pixels around with the likest surfaces.
// The corners count only for a ray whose surface is in none of the rest.
KERNEL_INLINE BorrowedSignal borrow_signal(const RowWindow *rows, Ints x, bool has_two, int signal,
                                           const FirstHit *first_hit, const SurfaceGuide *own,
                                           Mask active) {
    static const int taps[9][2] = {{1, 0},  {0, 0}, {2, 0},  {1, -1}, {1, 1},
                                   {0, -1}, {0, 1}, {2, -1}, {2, 1}};
    enum { FIRST_CORNER = 5 };
    int keys = surface_plane(signal_surface(signal), GUIDE_KEY);
    Real3 sum = real3_splat(0);
    Real total = real_splat(0);
    Mask is_matched = mask_none();
    _Pragma("GCC unroll 9") for (int tap = 0; tap < 9; tap++) {
        if (tap == FIRST_CORNER && !mask_any(active = mask_and_not(active, is_matched)))
            break;
        RowCursor guide = cursor_offset(rows->guides[taps[tap][0]], taps[tap][1]),
                  signals = cursor_offset(rows->signals[taps[tap][0]], taps[tap][1]);
        Ints key = (Ints)read_at_pixels(guide, keys, x, has_two);
        Mask same = ints_equal(key, own->key);
        Real weight =
            1 / (0.02f + distance_squared(read3_at_pixels(guide, keys + GUIDE_NORMAL, x, has_two),
                                          own->normal));
        float nearness = tap == 0 ? 1 : tap < FIRST_CORNER ? 0.15f : 0.15f * 0.15f;
        Real similarity = real_select(
            same, real_splat(nearness),
            real_where(ints_have_bit(key & own->key, KEY_DIFFUSE), real_splat(0.002f * nearness)));
        weight = real_where(active, weight * weight * similarity);
        sum = real3_add_scaled(
            sum, read3_at_pixels(signals, signal * PLANES_PER_SIGNAL, x, has_two), weight);
        total += weight;
        is_matched |= same;
    }
    // A sliver that is no pixel's main surface mostly lies in a crack, where less light arrives.
    Mask in_crack =
        mask_and_not(ints_equal(own->key, first_hit->guides[SURFACE_SPECULAR].key), is_matched);
    Real scale = real_select(in_crack, real_splat(0.45f), real_splat(1)) / real_maxf(total, 1e-9f);
    return (BorrowedSignal){real3_scale(sum, scale), is_matched, real_positive(total)};
}

// The lit layers' indirect radiance.
KERNEL_FUNCTION Real3 borrow_layer_light(const RowWindow *rows, Ints x, bool has_two,
                                         const FirstHit *first_hit, const LayerSample *layers) {
    SurfaceGuide guide = layer_guide(layers);
    return real3_mul(layers->albedo,
                     borrow_signal(rows, x, has_two, SIGNAL_LAYER_INDIRECT, first_hit, &guide,
                                   ints_have_bit(guide.key, KEY_LAYERS))
                         .signal);
}

// What the rays of a batch found. The first three are weighted, and a colour takes three.
enum {
    RAY_DIRECT,
    RAY_INDIRECT = 3,
    RAY_ERROR = 6,
    RAY_COVERAGE,
    RAY_WEIGHT,
    RAY_DEPTH,
    RAY_BLUR,
    RAY_BRIGHTNESS,
    RAY_VALUES
};

KERNEL_INLINE void trace_edge_packet(const SupersampleBatch *batch, const RowWindow *rows,
                                     int packet, bool has_two,
                                     float values[RAY_VALUES][BATCH_RAYS]) {
    Ints x = batch->primaries[packet].x;
    FirstHit hit;
    LayerSample layers;
    Real3 signals[SIGNALS] = {trace_supersample(batch, packet, &hit, &layers)};
    BorrowedSignal diffuse = borrow_signal(rows, x, has_two, SIGNAL_INDIRECT, &hit,
                                           &hit.guides[SURFACE_DIFFUSE], hit.found);
    signals[SIGNAL_INDIRECT] = diffuse.signal;
    Mask is_lost =
        mask_and_not(real_less(real3_sum(hit.specular), real3_sum(hit.diffuse)), diffuse.is_found);
    if (signal_count(rows->scene) == SIGNALS) {
        BorrowedSignal specular = borrow_signal(rows, x, has_two, SIGNAL_SPECULAR, &hit,
                                                &hit.guides[SURFACE_SPECULAR], hit.found);
        signals[SIGNAL_SPECULAR] = specular.signal;
        is_lost |= mask_and_not(real_less(real3_sum(hit.diffuse), real3_sum(hit.specular)),
                                specular.is_found);
    }
    // A surface that is like none around it falls back to this pixel's unfiltered light.
    Real3 unfiltered = real3_scale(
        read3_at_pixels(rows->guides[1], GUIDE_INDIRECT, x, has_two),
        1 / real_maxf(read_at_pixels(rows->guides[1], GUIDE_COVERAGE, x, has_two), 1e-3f));
    Real3 indirect = real3_scale(
        real3_select(is_lost, unfiltered, remodulate_indirect(hit.diffuse, hit.specular, signals)),
        hit.weight);
    Real3 direct = real3_scale(remodulate_direct(hit.emission, hit.diffuse, signals[SIGNAL_DIRECT]),
                               hit.weight);
    if (has_lit_layers(rows->scene)) {
        direct = real3_add_scaled(direct, layers.direct, hit.weight);
        indirect = real3_add_scaled(indirect, borrow_layer_light(rows, x, has_two, &hit, &layers),
                                    real_where(mask_and_not(mask_all(), is_lost), hit.weight));
    }
    Real error =
        real_select(key_is_subpixel(hit.guides[SURFACE_DIFFUSE].key), real_splat(SUBPIXEL_ERROR),
                    real_select(diffuse.is_matched | mask_and_not(mask_all(), hit.found),
                                real_splat(NEIGHBOUR_ERROR), real_splat(SLIVER_ERROR)));
    Real coverage = sample_coverage(rows->scene, &hit, &layers);
    const Real columns[RAY_VALUES] = {
        direct.x,
        direct.y,
        direct.z,
        indirect.x,
        indirect.y,
        indirect.z,
        real3_length(real3_min(indirect, real3_splat(MAX_SIGNAL))) * error,
        coverage,
        coverage * hit.weight,
        real_select(hit.found, real3_dot(hit.point, hit.point), real_splat(REAL_FAR)),
        hit.blur,
        real3_max_component(direct)};
    UNROLLED for (int k = 0; k < RAY_VALUES; k++)
        real_store_unaligned(values[k] + packet * LANES, columns[k]);
}

// Combines a pixel's own samples with its extra rays, each by the inverse of its variance.
static void resolve_edge_pixel(const SupersampleBatch *batch, float values[RAY_VALUES][BATCH_RAYS],
                               int pixel, RowCursor guide) {
    float rays = (float)(1 << batch->ray_bits),
          coverage = batch_sum(batch, values[RAY_COVERAGE], pixel) / rays;
    float scale = coverage / fmaxf(batch_sum(batch, values[RAY_WEIGHT], pixel), 1e-9f);
    // Across an edge, the variance of n stratified samples falls as n^-1.5.
    float ratio = rays / *cursor_plane(guide, GUIDE_SAMPLES),
          own_direct = 1 / (1 + ratio * sqrtf(ratio));
    float own_coverage = *cursor_plane(guide, GUIDE_COVERAGE);
    float mean_coverage = own_direct * own_coverage + (1 - own_direct) * coverage;
    float error = scale * batch_sum(batch, values[RAY_ERROR], pixel) * own_coverage;
    float own_indirect =
        coverage == 0
            ? 1
            : error * error / (error * error + *cursor_plane(guide, GUIDE_NOISE) + 1e-30f);
    // Colour is premultiplied, so both estimates of indirect light are put on the same coverage.
    float own_scale = own_indirect * mean_coverage / fmaxf(own_coverage, 1e-9f);
    float ray_scale = (1 - own_indirect) * scale * mean_coverage / fmaxf(coverage, 1e-9f);
    for (int k = 0; k < 3; k++) {
        float *color = cursor_plane(guide, GUIDE_COLOR + k);
        *color = own_direct * *color +
                 (1 - own_direct) * scale * batch_sum(batch, values[RAY_DIRECT + k], pixel) +
                 own_scale * *cursor_plane(guide, GUIDE_INDIRECT + k) +
                 ray_scale * batch_sum(batch, values[RAY_INDIRECT + k], pixel);
    }
    *cursor_plane(guide, GUIDE_COVERAGE) = mean_coverage;
    // A silhouette is as sharp as the nearer of its two sides.
    int nearest = pixel << batch->ray_bits;
    for (int ray = nearest + 1; ray < (pixel + 1) << batch->ray_bits; ray++)
        nearest = values[RAY_DEPTH][ray] < values[RAY_DEPTH][nearest] ? ray : nearest;
    *cursor_plane(guide, GUIDE_BLUR) = values[RAY_BLUR][nearest];
}

// Whether a few very bright rays or samples decide the pixel, as at the rim of a highlight.
static bool has_glint(const SupersampleBatch *batch, const float brightness[BATCH_RAYS], int pixel,
                      RowCursor guide) {
    float rays = (float)(1 << batch->ray_bits), mean = batch_sum(batch, brightness, pixel) / rays,
          peak = 0;
    for (int ray = pixel << batch->ray_bits; ray < (pixel + 1) << batch->ray_bits; ray++)
        peak = brightness[ray] > peak ? brightness[ray] : peak;
    float own = *cursor_plane(guide, GUIDE_COLOR + 1);
    return (peak > 3 && peak > 0.2f * rays * mean) || own > 2 * mean + 1;
}

// Whether the pixel is on the outline of an emitter brighter than white. No edge has more contrast.
static bool has_emitter_outline(const SupersampleBatch *batch, float values[RAY_VALUES][BATCH_RAYS],
                                int pixel) {
    return batch_sum(batch, values[RAY_WEIGHT], pixel) <
           batch_sum(batch, values[RAY_COVERAGE], pixel);
}

// Whether a streak covers too little of the pixel for its rays to tell how much.
static bool has_faint_streak(const SupersampleBatch *batch, const float blurs[BATCH_RAYS],
                             int pixel, const RowWindow *rows) {
    if (!rows->streaks[batch->columns[pixel]])
        return false;
    int hits = 0;
    for (int ray = pixel << batch->ray_bits; ray < (pixel + 1) << batch->ray_bits; ray++)
        hits += blurs[ray] > STREAK_BLUR;
    return hits <= 2;
}

// Sets the colour of the batch's pixels, and empties it. If there is a `second_try`, the
// pixels that need more rays move to that.
static void resolve_edge_batch(SupersampleBatch *batch, SupersampleBatch *second_try,
                               const RowWindow *rows) {
    float values[RAY_VALUES][BATCH_RAYS] = {0};
    for (int packet = 0, packets = batch_generate_rays(batch); packet < packets; packet++) {
        if (1 << batch->ray_bits < LANES)
            trace_edge_packet(batch, rows, packet, true, values);
        else
            trace_edge_packet(batch, rows, packet, false, values);
    }
    for (int pixel = 0; pixel < batch->pixels; pixel++) {
        RowCursor guide = cursor_offset(rows->guides[1], batch->columns[pixel]);
        bool needs_more = second_try && (has_glint(batch, values[RAY_BRIGHTNESS], pixel, guide) ||
                                         has_emitter_outline(batch, values, pixel) ||
                                         has_faint_streak(batch, values[RAY_BLUR], pixel, rows));
        if (!needs_more)
            resolve_edge_pixel(batch, values, pixel, guide);
        else if (batch_add(second_try, batch->columns[pixel]))
            resolve_edge_batch(second_try, NULL, rows);
    }
    batch->pixels = 0;
}
