// Edge supersampling and albedo remodulation: the filtered signals times the unfiltered albedo.
// Where a pixel holds an edge or a blur, a few samples cannot estimate each surface's coverage, so
// more primary rays are traced there. They sample the analytic lights, but take all other light
// from neighbouring pixels of the same surface.
#include "core/model/input_limits.h"
#include "render/denoise/denoise.h"
#include "render/denoise/kernels/edges.h"
#include "render/denoise/kernels/supersample.h"

// The relative error of indirect light that is taken from neighbouring pixels, for a surface that
// is the main one of some of them, for one that is not, and for one that is smaller than a pixel.
#define NEIGHBOUR_ERROR 0.06f
#define SUBPIXEL_ERROR 0.22f
#define SLIVER_ERROR 0.5f

DenoiseRowKernel KERNEL_VARIANT(remodulate_row);

KERNEL_INLINE Real broadcast_value(RowCursor cursor, int plane) {
    return broadcast_bits(cursor_plane(cursor, plane));
}

KERNEL_INLINE Real3 broadcast_plane_vector(RowCursor cursor, int plane) {
    return (Real3){broadcast_value(cursor, plane), broadcast_value(cursor, plane + 1),
                   broadcast_value(cursor, plane + 2)};
}

typedef struct {
    Real3 signal;
    Mask is_matched; // by a pixel of the same surface
    Mask is_found;   // or at least of one that is like it
} BorrowedSignal;

// The filtered signal for rays through pixel x, from the pixels around with the likest surfaces.
KERNEL_INLINE BorrowedSignal borrow_signal(const RowWindow *rows, int x, int signal,
                                           const FirstHit *first_hit) {
    const SurfaceGuide *own = &first_hit->guides[signal_surface(signal)];
    int keys = surface_plane(signal_surface(signal), GUIDE_KEY);
    Real3 sum = real3_splat(0);
    Real total = real_splat(0);
    Mask is_matched = mask_none();
    for (int row = 0; row < 3; row++) {
        for (int column = -1; column <= 1; column++) {
            RowCursor guide = cursor_offset(rows->guides[row], x + column);
            Ints key = (Ints)broadcast_value(guide, keys);
            Mask same = ints_equal(key, own->key);
            Real weight =
                1 / (0.02f + distance_squared(broadcast_plane_vector(guide, keys + GUIDE_NORMAL),
                                              own->normal));
            Real similarity = real_select(
                same, real_splat(1),
                real_where(ints_have_bit(key & own->key, KEY_DIFFUSE), real_splat(0.002f)));
            weight *= weight * similarity * (row == 1 ? 1 : 0.15f) * (column ? 0.15f : 1);
            sum = real3_add_scaled(
                sum,
                broadcast_plane_vector(cursor_offset(rows->signals[row], x + column),
                                       signal * PLANES_PER_SIGNAL),
                weight);
            total += weight;
            is_matched |= same;
        }
    }
    // A sliver that is no pixel's main surface mostly lies in a crack, where less light arrives.
    Mask in_crack =
        mask_and_not(ints_equal(own->key, first_hit->guides[SURFACE_SPECULAR].key), is_matched);
    Real scale = real_select(in_crack, real_splat(0.45f), real_splat(1)) / real_maxf(total, 1e-9f);
    return (BorrowedSignal){real3_scale(sum, scale), is_matched, real_positive(total)};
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
                                     int packet, float values[RAY_VALUES][BATCH_RAYS]) {
    int x = batch->primaries[packet].x[0];
    FirstHit hit;
    Real3 signals[SIGNALS] = {trace_supersample(batch, packet, true, &hit)};
    BorrowedSignal diffuse = borrow_signal(rows, x, SIGNAL_INDIRECT, &hit);
    signals[SIGNAL_INDIRECT] = diffuse.signal;
    Mask is_lost =
        mask_and_not(real_less(real3_sum(hit.specular), real3_sum(hit.diffuse)), diffuse.is_found);
    if (signal_count(rows->scene) == SIGNALS) {
        BorrowedSignal specular = borrow_signal(rows, x, SIGNAL_SPECULAR, &hit);
        signals[SIGNAL_SPECULAR] = specular.signal;
        is_lost |= mask_and_not(real_less(real3_sum(hit.diffuse), real3_sum(hit.specular)),
                                specular.is_found);
    }
    // A surface that is like none around it falls back to this pixel's unfiltered light.
    RowCursor centre = cursor_offset(rows->guides[1], x);
    Real3 unfiltered = real3_scale(broadcast_plane_vector(centre, GUIDE_INDIRECT),
                                   1 / real_maxf(broadcast_value(centre, GUIDE_COVERAGE), 1e-3f));
    Real3 indirect = real3_scale(
        real3_select(is_lost, unfiltered, remodulate_indirect(hit.diffuse, hit.specular, signals)),
        hit.weight);
    Real3 direct = real3_scale(remodulate_direct(hit.emission, hit.diffuse, signals[SIGNAL_DIRECT]),
                               hit.weight);
    Real error = real_select(
        key_is_subpixel(hit.guides[SURFACE_DIFFUSE].key), real_splat(SUBPIXEL_ERROR),
        real_select(diffuse.is_matched, real_splat(NEIGHBOUR_ERROR), real_splat(SLIVER_ERROR)));
    Mask covers = hit.found | mask_if(!rows->scene->render_scene->settings.transparent);
    const Real columns[RAY_VALUES] = {
        direct.x,
        direct.y,
        direct.z,
        indirect.x,
        indirect.y,
        indirect.z,
        real3_length(real3_min(indirect, real3_splat(MAX_SIGNAL))) * error,
        real_where(covers, real_splat(1)),
        real_where(covers, hit.weight),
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

// Whether a streak covers too little of the pixel for its rays to tell how much.
static bool has_faint_streak(const SupersampleBatch *batch, const float blurs[BATCH_RAYS],
                             int pixel, const RowWindow *rows) {
    int hits = 0;
    for (int ray = pixel << batch->ray_bits; ray < (pixel + 1) << batch->ray_bits; ray++)
        hits += blurs[ray] > STREAK_BLUR;
    return hits <= 2 && mask_bits(near_streak(rows, batch->columns[pixel])) & 1;
}

// Sets the colour of the batch's pixels, and empties it. If there is a `second_try`, the
// pixels that need more rays move to that.
static void resolve_edge_batch(SupersampleBatch *batch, SupersampleBatch *second_try,
                               const RowWindow *rows) {
    float values[RAY_VALUES][BATCH_RAYS] = {0};
    for (int packet = 0, packets = batch_generate_rays(batch); packet < packets; packet++)
        trace_edge_packet(batch, rows, packet, values);
    for (int pixel = 0; pixel < batch->pixels; pixel++) {
        RowCursor guide = cursor_offset(rows->guides[1], batch->columns[pixel]);
        bool needs_more = second_try && (has_glint(batch, values[RAY_BRIGHTNESS], pixel, guide) ||
                                         has_faint_streak(batch, values[RAY_BLUR], pixel, rows));
        if (!needs_more)
            resolve_edge_pixel(batch, values, pixel, guide);
        else if (batch_add(second_try, batch->columns[pixel]))
            resolve_edge_batch(second_try, NULL, rows);
    }
    batch->pixels = 0;
}

KERNEL_INLINE void remodulate_run(const RowWindow *rows, int x, Mask edges) {
    RowCursor guide = cursor_offset(rows->guides[1], x),
              signal = cursor_offset(rows->signals[1], x);
    Real3 signals[SIGNALS] = {0};
    for (int k = 0; k < signal_count(rows->scene); k++)
        signals[k] = cursor_read3(signal, k * PLANES_PER_SIGNAL);
    Real3 diffuse = cursor_read3(guide, GUIDE_DIFFUSE);
    Real3 value = real3_add(
        remodulate_direct(cursor_read3(guide, GUIDE_EMISSION), diffuse, signals[SIGNAL_DIRECT]),
        remodulate_indirect(diffuse, cursor_read3(guide, GUIDE_SPECULAR), signals));
    cursor_write3(guide, GUIDE_COLOR, real3_select(edges, cursor_read3(guide, GUIDE_COLOR), value));
}

void KERNEL_VARIANT(remodulate_row)(const FrameScene *scene, const RenderBuffers *buffers, int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    RowWindow rows = row_window_at(scene, buffers, ATROUS_PASSES, y);
    SupersampleBatch batch, second_try;
    batch_begin(&second_try, scene, y, RARE_EDGE_RAYS, 0);
    batch_begin(&batch, scene, y, edge_rays(settings), 0);
    uint16_t edges[MAX_IMAGE_SIDE / LANES];
    for (int x = 0; x < settings->width; x += LANES) {
        if (!cells_are_drawn(buffers->cells, x, y, LANES))
            continue;
        prefetch_planes(&rows.guides[2], 1, x, GUIDE_EMISSION, GUIDE_COVERAGE - GUIDE_EMISSION);
        edges[x / LANES] = (uint16_t)mask_bits(edges_at(&rows, x));
        for (unsigned remaining = edges[x / LANES]; remaining; remaining &= remaining - 1)
            if (batch_add(&batch, x + __builtin_ctz(remaining)))
                resolve_edge_batch(&batch, &second_try, &rows);
    }
    resolve_edge_batch(&batch, &second_try, &rows);
    resolve_edge_batch(&second_try, NULL, &rows);
    for (int x = 0; x < settings->width; x += LANES)
        if (cells_are_drawn(buffers->cells, x, y, LANES))
        remodulate_run(&rows, x,
                       ints_less(ints_splat(0), ints_splat(edges[x / LANES]) >> ints_iota() & 1));
}
