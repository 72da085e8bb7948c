// The denoiser's closer looks, and the picture that it makes: smoothed light times unsmoothed
// colour.
//
// Where a pixel holds an edge, or a blur, a few samples cannot tell how much of it each surface
// covers. So more camera rays are sent there. They look for the lamps, but borrow all other light
// from the pixels around that show the same surface. The edges of shadows get such rays too, before
// the smoothing.
#include "core/model/input_limits.h"
#include "render/denoise/kernels/supersample.h"

enum { SHADOW_EDGE_RAYS = 8, MIN_EDGE_RAYS = 16, MAX_EDGE_RAYS = 64 };

// With about this many samples, an edge's own light is as good as borrowed light. Rough glass and
// metal are noisier, and vary less from pixel to pixel, so they need more for each unit of alpha.
#define SAMPLES_AS_GOOD 48.f
#define SAMPLES_FOR_ALPHA 6000.f

// Direct light is looked at again if its error is over this share of all the light there.
#define NOISY_SHARE 0.045f

RowKernel THIS_BUILD(refine_row);
RowKernel THIS_BUILD(compose_row);

// Adds the batch's rays to the direct signal of its pixels, and empties it.
static void refine_batch(Batch *batch, Site guides, Site signals) {
    enum { COUNT = 3, SQUARES, SUMS };
    float values[SUMS][BATCH_RAYS];
    for (int packet = 0, packets = batch_launch(batch); packet < packets; packet++) {
        const Launch *launch = &batch->launches[packet];
        Sight sight;
        Real3 direct = look_closely(batch->stage, launch, false, &sight);
        const float *keys = site_plane(guides, GUIDE_KEY);
        Real key = real_select(mask_below(SHADOW_EDGE_RAYS), record_value(keys + launch->x[0]),
                               record_value(keys + launch->x[LANES - 1]));
        Mask same = ints_equal(sight.key, (Ints)key);
        direct = real3_where(same, direct);
        const Real columns[SUMS] = {direct.x, direct.y, direct.z, real_where(same, real_all(1)),
                                    real3_dot(direct, direct)};
        UNROLLED for (int k = 0; k < SUMS; k++) real_write(values[k] + packet * LANES, columns[k]);
    }
    for (int pixel = 0; pixel < batch->pixels; pixel++) {
        Site light = site_beside(signals, batch->columns[pixel]);
        float before = site_plane(guides, GUIDE_COUNT)[batch->columns[pixel]],
              count = batch_sum(batch, values[COUNT], pixel);
        if (count < 2)
            continue;
        float deviations = batch_sum(batch, values[SQUARES], pixel), share = 1 / (before + count);
        for (int k = 0; k < 3; k++) {
            float sum = batch_sum(batch, values[k], pixel), *mean = site_plane(light, k);
            deviations -= sum * sum / count;
            *mean = (*mean * before + sum) * share;
        }
        float *noise = site_plane(light, NOISE_PLANE);
        *noise = 0.5f * share * ((deviations > 0 ? deviations / (count - 1) : 0) + *noise * before);
    }
    batch->pixels = 0;
}

void THIS_BUILD(refine_row)(const FrameScene *stage, const RenderBuffers *canvas, int y) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    if (!stage->lamps.count || plan->samples > SHADOW_EDGE_RAYS)
        return;
    Site guides = site_at(&canvas->guides, 0, y),
         signals = site_at(signals_before(canvas, 1), 0, y);
    Batch batch;
    batch_begin(&batch, stage, y, SHADOW_EDGE_RAYS);
    for (int x = 0; x < plan->width; x += LANES) {
        Site light = site_beside(signals, x);
        Real3 all =
            real3_add(site_read3(light, 0), site_read3(light, SIGNAL_INDIRECT * PLANES_A_SIGNAL));
        Mask noisy = real_less(NOISY_SHARE * NOISY_SHARE * real3_dot(all, all),
                               site_read(light, NOISE_PLANE)) &
                     ints_have((Ints)site_read(site_beside(guides, x), GUIDE_KEY), KEY_MATTE);
        for (unsigned left = mask_bits(noisy); left; left &= left - 1)
            if (batch_add(&batch, x + __builtin_ctz(left)))
                refine_batch(&batch, guides, signals);
    }
    refine_batch(&batch, guides, signals);
}

// The three rows round the one in hand. At the picture's top and bottom, that one stands in.
typedef struct {
    const FrameScene *stage;
    Site guides[3], signals[3];
    int y;
} Rows;

KERNEL_INLINE Real one_value(Site site, int plane) { return record_value(site_plane(site, plane)); }

KERNEL_INLINE Real3 one_vector(Site site, int plane) {
    return (Real3){one_value(site, plane), one_value(site, plane + 1), one_value(site, plane + 2)};
}

// For rays through pixel x, in every lane.
KERNEL_INLINE Real3 borrowed_value(const Rows *rows, int x, const Sight *sight, Real3 direct) {
    Site own = site_beside(rows->guides[1], x);
    Real3 signals[SIGNALS] = {0};
    Real total = real_all(0);
    Mask seen = mask_none();
    bool any_gloss = signals_in(rows->stage) == SIGNALS;
    for (int row = 0; row < 3; row++) {
        for (int column = -1; column <= 1; column++) {
            Site guide = site_beside(rows->guides[row], x + column),
                 light = site_beside(rows->signals[row], x + column);
            Ints key = (Ints)one_value(guide, GUIDE_KEY);
            Real gap = squared_gap(one_vector(guide, GUIDE_NORMAL), sight->normal),
                 weight = 1 / (0.02f + gap);
            Real kinship =
                real_select(ints_equal(key, sight->key), real_all(1),
                            real_where(ints_have(key & sight->key, KEY_MATTE), real_all(0.002f)));
            weight *= weight * kinship * (row == 1 ? 1 : 0.3f) * (column ? 0.3f : 1);
            Real3 matte = one_vector(light, SIGNAL_INDIRECT * PLANES_A_SIGNAL);
            signals[SIGNAL_INDIRECT] = real3_add_scaled(signals[SIGNAL_INDIRECT], matte, weight);
            if (any_gloss)
                signals[SIGNAL_GLOSS] =
                    real3_add_scaled(signals[SIGNAL_GLOSS],
                                     one_vector(light, SIGNAL_GLOSS * PLANES_A_SIGNAL), weight);
            total += weight;
            seen |= ints_equal(key, sight->key);
        }
    }
    // A sliver that no pixel has for its own mostly lies in a crack, where less light comes.
    Real scale = real_select(seen, real_all(1), real_all(0.6f)) / real_above(total, 1e-9f);
    signals[SIGNAL_DIRECT] = direct;
    signals[SIGNAL_INDIRECT] = real3_scale(signals[SIGNAL_INDIRECT], scale);
    signals[SIGNAL_GLOSS] = real3_scale(signals[SIGNAL_GLOSS], scale);
    Real3 value = sight_value(sight->glow, sight->matte, sight->gloss, signals);
    // What no pixel near has seen is taken to look as this one does.
    Real3 raw = real3_scale(one_vector(own, GUIDE_RAW),
                            1 / real_above(one_value(own, GUIDE_COVERAGE), 1e-3f));
    return real3_select(mask_without(sight->found, real_positive(total)), raw, value);
}

// Puts what the batch's pixels show in place of their raw means, and empties it.
static void compose_batch(Batch *batch, const Rows *rows) {
    const ResolvedSettings *plan = &rows->stage->render_scene->plan;
    float values[4][BATCH_RAYS], depths[BATCH_RAYS] = {0}, smears[BATCH_RAYS] = {0},
                                 alphas[BATCH_RAYS];
    for (int packet = 0, packets = batch_launch(batch); packet < packets; packet++) {
        const Launch *launch = &batch->launches[packet];
        Sight sight;
        Real3 direct = look_closely(batch->stage, launch, true, &sight);
        real_write(
            depths + packet * LANES,
            real_select(sight.found, real3_dot(sight.point, sight.point), real_all(REAL_FAR)));
        real_write(smears + packet * LANES, sight.smear);
        real_write(
            alphas + packet * LANES,
            real_where(mask_without(sight.found, ints_have(sight.key, KEY_MATTE)), sight.alpha));
        Real3 value = borrowed_value(rows, launch->x[0], &sight, direct);
        const Real columns[] = {value.x, value.y, value.z,
                                real_where(sight.found | mask_if(!plan->transparent), real_all(1))};
        UNROLLED for (int k = 0; k < 4; k++) real_write(values[k] + packet * LANES, columns[k]);
    }
    float of_rays = 1 / (float)(1 << batch->ray_bits);
    _Static_assert(GUIDE_COVERAGE == GUIDE_RAW + 3, "coverage follows the colour");
    for (int pixel = 0; pixel < batch->pixels; pixel++) {
        // An outline is as sharp as the nearer of its two sides.
        int nearest = pixel << batch->ray_bits;
        for (int ray = nearest + 1; ray < (pixel + 1) << batch->ray_bits; ray++)
            nearest = depths[ray] < depths[nearest] ? ray : nearest;
        site_plane(rows->guides[1], GUIDE_SMEAR)[batch->columns[pixel]] = smears[nearest];
        float as_good =
            SAMPLES_AS_GOOD + SAMPLES_FOR_ALPHA * of_rays * batch_sum(batch, alphas, pixel);
        float ratio = as_good / (float)plan->samples, trust = 1 / (1 + ratio * ratio);
        float share = (1 - trust) * of_rays;
        for (int k = 0; k < 4; k++) {
            float *raw = site_plane(rows->guides[1], GUIDE_RAW + k) + batch->columns[pixel];
            *raw = trust * *raw + share * batch_sum(batch, values[k], pixel);
        }
    }
    batch->pixels = 0;
}

// The pixels that hold an edge, or lie beside one that their own samples may have missed.
KERNEL_INLINE Mask edges_at(const Rows *rows, int x) {
    const ResolvedSettings *plan = &rows->stage->render_scene->plan;
    Site own = site_beside(rows->guides[1], x);
    Ints key = (Ints)site_read(own, GUIDE_KEY);
    Real3 color = real3_add(site_read3(own, GUIDE_MATTE), site_read3(own, GUIDE_GLOW));
    Mask edges = real_positive(site_read(own, GUIDE_MIXED));
    static const int sides[][2] = {{0, 0}, {2, 0}, {1, -1}, {1, 1}};
    UNROLLED for (size_t side = 0; side < COUNT_OF(sides); side++) {
        Site other = site_beside(rows->guides[sides[side][0]], x + sides[side][1]);
        Ints column = ints_counting() + x + sides[side][1];
        Mask differs = mask_without(mask_all(), ints_equal((Ints)site_read(other, GUIDE_KEY), key));
        differs |= colors_differ(
            real3_add(site_read3(other, GUIDE_MATTE), site_read3(other, GUIDE_GLOW)), color);
        edges |=
            differs & ints_less(ints_all(-1), column) & ints_less(column, ints_all(plan->width));
    }
    return edges & mask_below(plan->width - x);
}

KERNEL_INLINE void compose_run(const Rows *rows, int x, Mask edges) {
    Site guide = site_beside(rows->guides[1], x), light = site_beside(rows->signals[1], x);
    Real3 signals[SIGNALS] = {0};
    for (int k = 0; k < signals_in(rows->stage); k++)
        signals[k] = site_read3(light, k * PLANES_A_SIGNAL);
    Real3 value = sight_value(site_read3(guide, GUIDE_GLOW), site_read3(guide, GUIDE_MATTE),
                              site_read3(guide, GUIDE_GLOSS), signals);
    site_write3(guide, GUIDE_RAW, real3_select(edges, site_read3(guide, GUIDE_RAW), value));
}

void THIS_BUILD(compose_row)(const FrameScene *stage, const RenderBuffers *canvas, int y) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Rows rows = {.stage = stage, .y = y};
    for (int row = 0; row < 3; row++) {
        rows.guides[row] = site_near(&canvas->guides, y, row - 1, plan->height);
        rows.signals[row] =
            site_near(signals_before(canvas, SMOOTHING_PASSES), y, row - 1, plan->height);
    }
    Batch batch;
    batch_begin(&batch, stage, y, plan->samples < MIN_EDGE_RAYS ? MIN_EDGE_RAYS : MAX_EDGE_RAYS);
    uint16_t edges[MAX_IMAGE_SIDE / LANES];
    for (int x = 0; x < plan->width; x += LANES) {
        prefetch_planes(&rows.guides[2], 1, x, GUIDE_GLOW, GUIDE_PLANES - GUIDE_GLOW);
        edges[x / LANES] = (uint16_t)mask_bits(edges_at(&rows, x));
        for (unsigned left = edges[x / LANES]; left; left &= left - 1)
            if (batch_add(&batch, x + __builtin_ctz(left)))
                compose_batch(&batch, &rows);
    }
    compose_batch(&batch, &rows);
    for (int x = 0; x < plan->width; x += LANES)
        compose_run(&rows, x,
                    ints_less(ints_all(0), ints_all(edges[x / LANES]) >> ints_counting() & 1));
}
