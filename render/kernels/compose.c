// The denoiser's closer looks, and its last step: smoothed light times unsmoothed colour.
//
// Where a pixel holds an edge, or a blur, a few samples cannot tell how much of it each surface
// covers. So more camera rays are sent there. They look for the lamps, but borrow all other light
// from the pixels around that show the same surface. The edges of shadows get such rays too, before
// the smoothing.
#include "render/kernels/develop.h"
#include "render/kernels/direct.h"
#include "render/kernels/planes.h"
#include "render/kernels/sight.h"

enum { LEAST_EDGE_RAYS = 16, MOST_EDGE_RAYS = 64 };

// With about this many samples, an edge's own light is as good as borrowed light.
#define SAMPLES_AS_GOOD 48.f

// Direct light is looked at again if its error is over this share of all the light there.
#define NOISY_SHARE 0.03f

RefineKernel THIS_BUILD(refine_row);
ComposeKernel THIS_BUILD(compose_row);

// Each lane is one of `count` rays through the same pixel. Returns their direct light from lamps.
KERNEL_FUNCTION Real3 look_through(const Stage *stage, int x, int y, int first, int count,
                                   Sight *sight) {
    Dice dice = dice_for(ints_all(x), ints_all(y), ints_counting() + first, count,
                         ~stage->scenery->plan.seed);
    Rays rays = camera_rays(stage, ints_all(x), ints_all(y), roll(dice, USE_PIXEL, 0), dice);
    Spots spots;
    Scatterer scatterer;
    look_along(stage, &rays, sight, &spots, &scatterer);
    Response light = {real3_of(0), real3_of(0)};
    if (!mask_any(sight->found))
        return light.matte;
    scatterer.glossy = scatterer.glassy = mask_none();
    Lit lit = {
        stage, &spots, &scatterer,   {clear_of(&spots, mask_none()), spots.normal, rays.time},
        dice,  0,      sight->found, mask_none()};
    Real2 random = roll(dice, USE_LIGHT, 0);
    for (const Lamp *lamp = stage->lamps.items; lamp < stage->lamps.items + stage->lamps.count;
         lamp++) {
        Beam beam = beam_from_lamp(lamp, lit.from.origin, random);
        add_lamp_now(&lit, lamp, &beam, &light);
    }
    return real3_min(light.matte, real3_of(MOST_SIGNAL));
}

typedef float Four __attribute__((vector_size(4 * sizeof(float))));

// In an order that no lane width changes. `count` is a multiple of 16.
KERNEL_INLINE float sum_of(const float *values, int count) {
    Four sum = {0}, fours[4];
    for (int first = 0; first < count; first += 16) {
        memcpy(fours, values + first, sizeof fours);
        sum += (fours[0] + fours[1]) + (fours[2] + fours[3]);
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

static void refine_pixel(const Stage *stage, int x, int y, Site guide, Site light) {
    enum { COUNT = 3, SQUARES, SUMS };
    float values[SUMS][LEAST_EDGE_RAYS];
    for (int first = 0; first < LEAST_EDGE_RAYS; first += LANES) {
        Sight sight;
        Real3 direct = look_through(stage, x, y, first, LEAST_EDGE_RAYS, &sight);
        Mask same = ints_equal(sight.key, (Ints)record_value(site_plane(guide, GUIDE_KEY)));
        direct = real3_where(same, direct);
        const Real columns[SUMS] = {direct.x, direct.y, direct.z, real_where(same, real_all(1)),
                                    real3_dot(direct, direct)};
        for (int k = 0; k < SUMS; k++)
            real_write(values[k] + first, columns[k]);
    }
    float before = *site_plane(guide, GUIDE_COUNT), count = sum_of(values[COUNT], LEAST_EDGE_RAYS);
    if (count < 2)
        return;
    float deviations = sum_of(values[SQUARES], LEAST_EDGE_RAYS);
    for (int k = 0; k < 3; k++) {
        float sum = sum_of(values[k], LEAST_EDGE_RAYS), *mean = site_plane(light, k);
        deviations -= sum * sum / count;
        *mean = (*mean * before + sum) / (before + count);
    }
    float own = deviations / ((count - 1) * (count + before)),
          *noise = site_plane(light, NOISE_PLANE);
    *noise = 0.5f * ((own > 0 ? own : 0) + *noise * before / (before + count));
}

void THIS_BUILD(refine_row)(const Stage *stage, const Canvas *canvas, int y) {
    const Plan *plan = &stage->scenery->plan;
    if (!stage->lamps.count || plan->samples >= LEAST_EDGE_RAYS)
        return;
    Site guides = site_at(&canvas->guides, 0, y),
         signals = site_at(signals_before(canvas, 1), 0, y);
    for (int x = 0; x < plan->width; x += LANES) {
        Site light = site_beside(signals, x);
        Real3 all =
            real3_add(site_read3(light, 0), site_read3(light, SIGNAL_INDIRECT * PLANES_A_SIGNAL));
        Mask noisy = real_less(NOISY_SHARE * NOISY_SHARE * real3_dot(all, all),
                               site_read(light, NOISE_PLANE)) &
                     ints_have((Ints)site_read(site_beside(guides, x), GUIDE_KEY), KEY_MATTE);
        for (unsigned left = mask_bits(noisy); left; left &= left - 1) {
            int column = x + __builtin_ctz(left);
            refine_pixel(stage, column, y, site_beside(guides, column),
                         site_beside(signals, column));
        }
    }
}

// The three rows round the one in hand. At the picture's top and bottom, that one stands in.
typedef struct {
    const Stage *stage;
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
            if (!rows->stage->lamps.count)
                matte = real3_add(matte, one_vector(light, SIGNAL_DIRECT * PLANES_A_SIGNAL));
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

// Gives the mean of the rays' red, green, blue and coverage.
static void look_closely(const Rows *rows, int x, float mean[4]) {
    const Stage *stage = rows->stage;
    const Plan *plan = &stage->scenery->plan;
    int count = plan->samples < LEAST_EDGE_RAYS ? LEAST_EDGE_RAYS : MOST_EDGE_RAYS;
    float values[4][MOST_EDGE_RAYS];
    for (int first = 0; first < count; first += LANES) {
        Sight sight;
        Real3 direct = look_through(stage, x, rows->y, first, count, &sight);
        Real3 value = borrowed_value(rows, x, &sight, direct);
        real_write(values[0] + first, value.x);
        real_write(values[1] + first, value.y);
        real_write(values[2] + first, value.z);
        real_write(values[3] + first,
                   real_where(sight.found | mask_if(!plan->transparent), real_all(1)));
    }
    for (int k = 0; k < 4; k++)
        mean[k] = sum_of(values[k], count) / (float)count;
}

// The pixels that hold an edge, or lie beside one that their own samples may have missed.
KERNEL_INLINE Mask edges_at(const Rows *rows, int x) {
    const Plan *plan = &rows->stage->scenery->plan;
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

KERNEL_INLINE void compose_run(const Rows *rows, int x, Image *image) {
    const Plan *plan = &rows->stage->scenery->plan;
    Site guide = site_beside(rows->guides[1], x), light = site_beside(rows->signals[1], x);
    Real3 signals[SIGNALS] = {0};
    for (int k = 0; k < signals_in(rows->stage); k++)
        signals[k] = site_read3(light, k * PLANES_A_SIGNAL);
    Real3 value = sight_value(site_read3(guide, GUIDE_GLOW), site_read3(guide, GUIDE_MATTE),
                              site_read3(guide, GUIDE_GLOSS), signals);
    Real coverage = site_read(guide, GUIDE_COVERAGE);
    Mask edges = edges_at(rows, x);
    if (mask_any(edges)) {
        float means[4][LANES] = {0};
        for (unsigned left = mask_bits(edges); left; left &= left - 1) {
            int lane = __builtin_ctz(left);
            float mean[4];
            look_closely(rows, x + lane, mean);
            for (int k = 0; k < 4; k++)
                means[k][lane] = mean[k];
        }
        float ratio = SAMPLES_AS_GOOD / (float)plan->samples;
        Real trust = real_all(1 / (1 + ratio * ratio));
        Real3 close = {real_read(means[0]), real_read(means[1]), real_read(means[2])};
        value = real3_select(edges, real3_lerp(close, site_read3(guide, GUIDE_RAW), trust), value);
        coverage = real_select(edges, real_lerp(real_read(means[3]), coverage, trust), coverage);
    }
    coverage = real_clamp(coverage, 0, 1);
    develop(plan, real3_scale(value, 1 / real_above(coverage, 1e-6f)), coverage, x, rows->y,
            rows->y + 1, LANES, image);
}

void THIS_BUILD(compose_row)(const Stage *stage, const Canvas *canvas, Image *image, int y) {
    Rows rows = {.stage = stage, .y = y};
    for (int row = 0; row < 3; row++) {
        int source = y + row - 1 < 0 || y + row - 1 == image->height ? y : y + row - 1;
        rows.guides[row] = site_at(&canvas->guides, 0, source);
        rows.signals[row] = site_at(signals_before(canvas, SMOOTHING_PASSES), 0, source);
    }
    for (int x = 0; x < image->width; x += LANES)
        compose_run(&rows, x, image);
}
