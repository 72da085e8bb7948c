// Edge supersampling and albedo remodulation: the filtered signals times the unfiltered albedo.
// Where a pixel holds an edge or a blur, a few samples cannot estimate each surface's coverage, so
// more primary rays are traced there. They sample the analytic lights, but take all other light
// from neighbouring pixels of the same surface. Shadow edges get such rays too, before filtering.
#include "core/model/input_limits.h"
#include "render/denoise/denoise.h"
#include "render/denoise/kernels/supersample.h"

enum { SHADOW_EDGE_RAYS = 8, MIN_EDGE_RAYS = 16, MAX_EDGE_RAYS = 64 };

// At about this many samples, an edge pixel's own estimate is as good as the reconstructed one.
// Rough glass and metal are noisier, and vary less from pixel to pixel, so they need more per unit
// of alpha.
#define BREAK_EVEN_SAMPLES 48.f
#define SAMPLES_PER_ALPHA 6000.f

// Direct light is supersampled if its standard error is over this fraction of all the light there.
#define NOISE_THRESHOLD 0.045f

DenoiseRowKernel KERNEL_VARIANT(refine_shadows_row);
DenoiseRowKernel KERNEL_VARIANT(remodulate_row);

// Adds the batch's rays to the direct signal of its pixels, and empties it.
static void refine_batch(SupersampleBatch *batch, RowCursor guides, RowCursor signals) {
    enum { COUNT = 3, SQUARES, SUMS };
    float values[SUMS][BATCH_RAYS];
    for (int packet = 0, packets = batch_generate_rays(batch); packet < packets; packet++) {
        const CameraPacket *primary = &batch->primaries[packet];
        FirstHit first_hit;
        Real3 direct = trace_supersample(batch->scene, primary, false, &first_hit);
        const float *keys = cursor_plane(guides, GUIDE_KEY);
        Real key = real_select(mask_below(SHADOW_EDGE_RAYS), broadcast_bits(keys + primary->x[0]),
                               broadcast_bits(keys + primary->x[LANES - 1]));
        Mask same = ints_equal(first_hit.key, (Ints)key);
        direct = real3_where(same, direct);
        const Real columns[SUMS] = {direct.x, direct.y, direct.z, real_where(same, real_splat(1)),
                                    real3_dot(direct, direct)};
        UNROLLED for (int k = 0; k < SUMS; k++)
            real_store_unaligned(values[k] + packet * LANES, columns[k]);
    }
    for (int pixel = 0; pixel < batch->pixels; pixel++) {
        RowCursor signal = cursor_offset(signals, batch->columns[pixel]);
        float before = cursor_plane(guides, GUIDE_COUNT)[batch->columns[pixel]],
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
    }
    batch->pixels = 0;
}

void KERNEL_VARIANT(refine_shadows_row)(const FrameScene *scene, const RenderBuffers *buffers,
                                        int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    if (!scene->lights.count || settings->samples > SHADOW_EDGE_RAYS)
        return;
    RowCursor guides = cursor_at(&buffers->guides, 0, y),
              signals = cursor_at(pass_input(buffers, 1), 0, y);
    SupersampleBatch batch;
    batch_begin(&batch, scene, y, SHADOW_EDGE_RAYS);
    for (int x = 0; x < settings->width; x += LANES) {
        RowCursor signal = cursor_offset(signals, x);
        Real3 all = real3_add(cursor_read3(signal, 0),
                              cursor_read3(signal, SIGNAL_INDIRECT * PLANES_PER_SIGNAL));
        Mask noisy =
            real_less(NOISE_THRESHOLD * NOISE_THRESHOLD * real3_dot(all, all),
                      cursor_read(signal, VARIANCE_PLANE)) &
            ints_have_bit((Ints)cursor_read(cursor_offset(guides, x), GUIDE_KEY), KEY_DIFFUSE);
        for (unsigned remaining = mask_bits(noisy); remaining; remaining &= remaining - 1)
            if (batch_add(&batch, x + __builtin_ctz(remaining)))
                refine_batch(&batch, guides, signals);
    }
    refine_batch(&batch, guides, signals);
}

// The current row and its two neighbours, clamped at the image's top and bottom.
typedef struct {
    const FrameScene *scene;
    RowCursor guides[3], signals[3];
    int y;
} RowWindow;

KERNEL_INLINE Real broadcast_value(RowCursor cursor, int plane) {
    return broadcast_bits(cursor_plane(cursor, plane));
}

KERNEL_INLINE Real3 broadcast_plane_vector(RowCursor cursor, int plane) {
    return (Real3){broadcast_value(cursor, plane), broadcast_value(cursor, plane + 1),
                   broadcast_value(cursor, plane + 2)};
}

// For rays through pixel x, in every lane.
KERNEL_INLINE Real3 reconstruct_radiance(const RowWindow *rows, int x, const FirstHit *first_hit,
                                         Real3 direct) {
    RowCursor centre = cursor_offset(rows->guides[1], x);
    Real3 signals[SIGNALS] = {0};
    Real total = real_splat(0);
    Mask seen = mask_none();
    bool any_specular = signal_count(rows->scene) == SIGNALS;
    for (int row = 0; row < 3; row++) {
        for (int column = -1; column <= 1; column++) {
            RowCursor guide = cursor_offset(rows->guides[row], x + column),
                      signal = cursor_offset(rows->signals[row], x + column);
            Ints key = (Ints)broadcast_value(guide, GUIDE_KEY);
            Real normal_distance = distance_squared(broadcast_plane_vector(guide, GUIDE_NORMAL),
                                                    first_hit->normal),
                 weight = 1 / (0.02f + normal_distance);
            Real similarity = real_select(
                ints_equal(key, first_hit->key), real_splat(1),
                real_where(ints_have_bit(key & first_hit->key, KEY_DIFFUSE), real_splat(0.002f)));
            weight *= weight * similarity * (row == 1 ? 1 : 0.3f) * (column ? 0.3f : 1);
            Real3 diffuse = broadcast_plane_vector(signal, SIGNAL_INDIRECT * PLANES_PER_SIGNAL);
            signals[SIGNAL_INDIRECT] = real3_add_scaled(signals[SIGNAL_INDIRECT], diffuse, weight);
            if (any_specular)
                signals[SIGNAL_SPECULAR] = real3_add_scaled(
                    signals[SIGNAL_SPECULAR],
                    broadcast_plane_vector(signal, SIGNAL_SPECULAR * PLANES_PER_SIGNAL), weight);
            total += weight;
            seen |= ints_equal(key, first_hit->key);
        }
    }
    // A sliver that is no pixel's main surface mostly lies in a crack, where less light arrives.
    Real scale = real_select(seen, real_splat(1), real_splat(0.6f)) / real_maxf(total, 1e-9f);
    signals[SIGNAL_DIRECT] = direct;
    signals[SIGNAL_INDIRECT] = real3_scale(signals[SIGNAL_INDIRECT], scale);
    signals[SIGNAL_SPECULAR] = real3_scale(signals[SIGNAL_SPECULAR], scale);
    Real3 value = remodulate(first_hit->emission, first_hit->diffuse, first_hit->specular, signals);
    // A surface that no neighbour matches falls back to this pixel's raw colour.
    Real3 raw = real3_scale(broadcast_plane_vector(centre, GUIDE_RAW),
                            1 / real_maxf(broadcast_value(centre, GUIDE_COVERAGE), 1e-3f));
    return real3_select(mask_and_not(first_hit->found, real_positive(total)), raw, value);
}

// Replaces the raw means of the batch's pixels by the supersampled ones, and empties it.
static void resolve_edge_batch(SupersampleBatch *batch, const RowWindow *rows) {
    const ResolvedSettings *settings = &rows->scene->render_scene->settings;
    float values[4][BATCH_RAYS], depths[BATCH_RAYS] = {0}, blurs[BATCH_RAYS] = {0},
                                 alphas[BATCH_RAYS];
    for (int packet = 0, packets = batch_generate_rays(batch); packet < packets; packet++) {
        const CameraPacket *primary = &batch->primaries[packet];
        FirstHit first_hit;
        Real3 direct = trace_supersample(batch->scene, primary, true, &first_hit);
        real_store_unaligned(depths + packet * LANES,
                             real_select(first_hit.found,
                                         real3_dot(first_hit.point, first_hit.point),
                                         real_splat(REAL_FAR)));
        real_store_unaligned(blurs + packet * LANES, first_hit.blur);
        real_store_unaligned(
            alphas + packet * LANES,
            real_where(mask_and_not(first_hit.found, ints_have_bit(first_hit.key, KEY_DIFFUSE)),
                       first_hit.alpha));
        Real3 value = reconstruct_radiance(rows, primary->x[0], &first_hit, direct);
        const Real columns[] = {
            value.x, value.y, value.z,
            real_where(first_hit.found | mask_if(!settings->transparent), real_splat(1))};
        UNROLLED for (int k = 0; k < 4; k++)
            real_store_unaligned(values[k] + packet * LANES, columns[k]);
    }
    float inverse_rays = 1 / (float)(1 << batch->ray_bits);
    _Static_assert(GUIDE_COVERAGE == GUIDE_RAW + 3, "coverage follows the colour");
    for (int pixel = 0; pixel < batch->pixels; pixel++) {
        // A silhouette is as sharp as the nearer of its two sides.
        int nearest = pixel << batch->ray_bits;
        for (int ray = nearest + 1; ray < (pixel + 1) << batch->ray_bits; ray++)
            nearest = depths[ray] < depths[nearest] ? ray : nearest;
        cursor_plane(rows->guides[1], GUIDE_BLUR)[batch->columns[pixel]] = blurs[nearest];
        float break_even =
            BREAK_EVEN_SAMPLES + SAMPLES_PER_ALPHA * inverse_rays * batch_sum(batch, alphas, pixel);
        float ratio = break_even / (float)settings->samples, raw_weight = 1 / (1 + ratio * ratio);
        float weight = (1 - raw_weight) * inverse_rays;
        for (int k = 0; k < 4; k++) {
            float *raw = cursor_plane(rows->guides[1], GUIDE_RAW + k) + batch->columns[pixel];
            *raw = raw_weight * *raw + weight * batch_sum(batch, values[k], pixel);
        }
    }
    batch->pixels = 0;
}

// The pixels that hold an edge, or lie beside one that their own samples may have missed.
KERNEL_INLINE Mask edges_at(const RowWindow *rows, int x) {
    const ResolvedSettings *settings = &rows->scene->render_scene->settings;
    RowCursor centre = cursor_offset(rows->guides[1], x);
    Ints key = (Ints)cursor_read(centre, GUIDE_KEY);
    Real3 color =
        real3_add(cursor_read3(centre, GUIDE_DIFFUSE), cursor_read3(centre, GUIDE_EMISSION));
    Mask edges = real_positive(cursor_read(centre, GUIDE_MIXED));
    static const int sides[][2] = {{0, 0}, {2, 0}, {1, -1}, {1, 1}};
    UNROLLED for (size_t side = 0; side < COUNT_OF(sides); side++) {
        RowCursor other = cursor_offset(rows->guides[sides[side][0]], x + sides[side][1]);
        Ints column = ints_iota() + x + sides[side][1];
        Mask differs =
            mask_and_not(mask_all(), ints_equal((Ints)cursor_read(other, GUIDE_KEY), key));
        differs |= colors_differ(
            real3_add(cursor_read3(other, GUIDE_DIFFUSE), cursor_read3(other, GUIDE_EMISSION)),
            color);
        edges |= differs & ints_less(ints_splat(-1), column) &
                 ints_less(column, ints_splat(settings->width));
    }
    return edges & mask_below(settings->width - x);
}

KERNEL_INLINE void remodulate_run(const RowWindow *rows, int x, Mask edges) {
    RowCursor guide = cursor_offset(rows->guides[1], x),
              signal = cursor_offset(rows->signals[1], x);
    Real3 signals[SIGNALS] = {0};
    for (int k = 0; k < signal_count(rows->scene); k++)
        signals[k] = cursor_read3(signal, k * PLANES_PER_SIGNAL);
    Real3 value =
        remodulate(cursor_read3(guide, GUIDE_EMISSION), cursor_read3(guide, GUIDE_DIFFUSE),
                   cursor_read3(guide, GUIDE_SPECULAR), signals);
    cursor_write3(guide, GUIDE_RAW, real3_select(edges, cursor_read3(guide, GUIDE_RAW), value));
}

void KERNEL_VARIANT(remodulate_row)(const FrameScene *scene, const RenderBuffers *buffers, int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    RowWindow rows = {.scene = scene, .y = y};
    for (int row = 0; row < 3; row++) {
        rows.guides[row] = cursor_near(&buffers->guides, y, row - 1, settings->height);
        rows.signals[row] =
            cursor_near(pass_input(buffers, ATROUS_PASSES), y, row - 1, settings->height);
    }
    SupersampleBatch batch;
    batch_begin(&batch, scene, y,
                settings->samples < MIN_EDGE_RAYS ? MIN_EDGE_RAYS : MAX_EDGE_RAYS);
    uint16_t edges[MAX_IMAGE_SIDE / LANES];
    for (int x = 0; x < settings->width; x += LANES) {
        prefetch_planes(&rows.guides[2], 1, x, GUIDE_EMISSION, GUIDE_PLANES - GUIDE_EMISSION);
        edges[x / LANES] = (uint16_t)mask_bits(edges_at(&rows, x));
        for (unsigned remaining = edges[x / LANES]; remaining; remaining &= remaining - 1)
            if (batch_add(&batch, x + __builtin_ctz(remaining)))
                resolve_edge_batch(&batch, &rows);
    }
    resolve_edge_batch(&batch, &rows);
    for (int x = 0; x < settings->width; x += LANES)
        remodulate_run(&rows, x,
                       ints_less(ints_splat(0), ints_splat(edges[x / LANES]) >> ints_iota() & 1));
}
