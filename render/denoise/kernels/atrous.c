// The denoiser's filter: a few passes of nine taps, ever further apart (Dammertz et al.,
// "Edge-avoiding a-trous wavelet transform for fast global illumination filtering", 2010). A tap
// counts if it lies on a like surface and its light differs by no more than the noise explains
// (Schied et al., "Spatiotemporal variance-guided filtering", 2017). So a sharp shadow, which has
// little noise, stays sharp, and the filter fades away as the samples grow.
#include "render/denoise/kernels/row_buffer_access.h"

// These were fitted to converged pictures of matte, glossy, glass, lamp-lit and blurred scenes.
static const struct {
    float tolerance; // a tap counts for nothing if its squared difference is this many variances
    // Evenly spread samples average out faster than random ones, so each pass leaves only this
    // share of the variance that those would have. Rare bright samples do not, which the second
    // term adds.
    float haste, haste_by_doubt;
} FILTERS[SIGNALS] = {[SIGNAL_DIRECT] = {12, 0.3f, 0},
                      [SIGNAL_INDIRECT] = {34, 0.54f, 0.3f},
                      [SIGNAL_GLOSS] = {8, 0.27f, 0.54f}};
#define ROUGH_TOLERANCE 32.f // added for gloss that is too rough to hold a sharp image
#define ROUGH_ALPHA 0.1f
#define NORMAL_STRICTNESS 1.5f
#define OTHER_BODY_WEIGHT 0.7f

SmoothKernel THIS_BUILD(smooth_row);

// Three rows of the guides and of a pass's input, and the row of its output.
typedef struct {
    Site guides[3], signals[3];
    bool has_row[3];
    Site out;
    int reach;
} Window;

enum { TAPS = 8 }; // besides the middle one

KERNEL_INLINE int tap_row(int tap) { return (tap + tap / 4) / 3; }
KERNEL_INLINE int tap_column(int tap) { return (tap + tap / 4) % 3 - 1; }
KERNEL_INLINE bool tap_counts(const Window *window, int tap) {
    return window->has_row[tap_row(tap)];
}

KERNEL_INLINE Site tap_site(const Window *window, const Site rows[3], int x, int tap) {
    return site_beside(rows[tap_row(tap)], x + tap_column(tap) * window->reach);
}

KERNEL_INLINE Real falloff(Real x) {
    Real rest = real_above(1 - x, 0);
    return rest * rest;
}

// Noise too faint to show becomes exactly 0, and later passes leave that pixel alone.
KERNEL_INLINE void write_signal(Site guide, Site out, int signal, Real3 value, Real noise) {
    Real faint = site_read(guide, signal == SIGNAL_GLOSS ? GUIDE_FAINT_GLOSS : GUIDE_FAINT_MATTE);
    site_write3(out, signal * PLANES_A_SIGNAL, value);
    site_write(out, signal * PLANES_A_SIGNAL + NOISE_PLANE,
               real_where(real_less(faint, noise), noise));
}

// One pixel's few samples say little about its noise, so it is pooled over those around. With one
// sample in each, only the differences between the pixels can tell.
KERNEL_INLINE void judge_noise(const Window *window, int x, int signals) {
    Site own = site_beside(window->guides[1], x), out = site_beside(window->out, x);
    prefetch_planes(window->guides, 3, x, GUIDE_KEY, 2);
    Ints key = (Ints)site_read(own, GUIDE_KEY);
    Real count = site_read(own, GUIDE_COUNT), freedom = real_all(0), pixels = real_all(0);
    Mask same[TAPS];
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        Site guide = tap_site(window, window->guides, x, tap);
        same[tap] =
            ints_equal((Ints)site_read(guide, GUIDE_KEY), key) & mask_if(tap_counts(window, tap));
        freedom += real_where(same[tap], site_read(guide, GUIDE_COUNT) - 1);
        pixels += real_where(same[tap], real_all(1));
    }
    freedom += count - 1;
    Mask enough = real_less(real_all(2), freedom);
    Real scale = 1 / real_above(real_select(enough, freedom * count, 2 * pixels), 1);
    // Few samples may all be wrong alike. That shows as standing apart from the neighbours' mean.
    Real pull_scale = 1 / real_above(pixels * pixels * count * count, 1);
    Real own_scale = 1 / real_above(count * (count - 1), 1);
    for (int k = 0; k < signals; k++) {
        int plane = k * PLANES_A_SIGNAL;
        prefetch_planes(window->signals, 3, x, plane, PLANES_A_SIGNAL);
        prefetch_planes(&window->out, 1, x, plane, PLANES_A_SIGNAL);
        Site light = site_beside(window->signals[1], x);
        Real3 centre = site_read3(light, plane);
        Real itself = site_read(light, plane + NOISE_PLANE), within = itself, between = real_all(0);
        Real3 pull = real3_of(0);
        UNROLLED for (int tap = 0; tap < TAPS; tap++) {
            Site other = tap_site(window, window->signals, x, tap);
            Real3 gap = real3_where(same[tap], real3_sub(site_read3(other, plane), centre));
            within += real_where(same[tap], site_read(other, plane + NOISE_PLANE));
            between += real3_dot(gap, gap);
            pull = real3_add(pull, gap);
        }
        between = real_select(real_positive(pixels), between, real3_dot(centre, centre));
        Real noise = real_max(real_select(enough, within, between) * scale, itself * own_scale);
        noise = real_max(noise, real3_dot(pull, pull) * pull_scale);
        // A pixel that found no light at all has no measurable noise, but must not be left black.
        write_signal(own, out, k, centre,
                     real_where(real_positive(count), real_above(noise, 1e-16f)));
    }
}

// A pixel's main surface.
typedef struct {
    Ints key;
    Real3 normal, point;
    Real per_metre; // the inverse of how far another body may stand out of its plane
    Real gloss_strictness;
} Guide;

// How much a tap's surface is like the pixel's, for matte light and for gloss. Other bodies may
// share matte light, as the bricks of a wall do, but not reflections.
KERNEL_INLINE Real2 likeness(const Guide *guide, Site tap) {
    Ints key = (Ints)site_read(tap, GUIDE_KEY);
    Mask same = ints_equal(key, guide->key);
    Mask akin = mask_without(ints_have(key & guide->key, KEY_MATTE), same);
    Real bend = squared_gap(site_read3(tap, GUIDE_NORMAL), guide->normal), other = real_all(0);
    if (mask_any(akin)) {
        Real step = real3_dot(real3_sub(site_read3(tap, GUIDE_POINT), guide->point), guide->normal);
        other = real_where(akin, OTHER_BODY_WEIGHT * falloff(real_abs(step) * guide->per_metre));
    }
    return (Real2){falloff(NORMAL_STRICTNESS * bend) * real_select(same, real_all(1), other),
                   real_where(same, falloff(guide->gloss_strictness * bend))};
}

// The noise as a share of the light, up to 1.
KERNEL_INLINE Real doubt_of(Real3 light, Real noise) {
    return real_sqrt(noise / (real3_dot(light, light) + noise + 1e-30f));
}

// The weights that the surfaces alone give the taps.
typedef struct {
    Real matte[TAPS], gloss[TAPS];
} Taps;

KERNEL_INLINE void weigh_taps(const Window *window, int x, Taps *taps) {
    prefetch_planes(window->guides, 3, x, GUIDE_KEY, GUIDE_POINT);
    prefetch_planes(&window->guides[1], 1, x, GUIDE_POINT, GUIDE_GLOW - GUIDE_POINT);
    Site own = site_beside(window->guides[1], x);
    // A reflection changes once the normal has turned by about the width of its lobe. If it is
    // mostly noise, there is less to lose.
    Site light = site_beside(window->signals[1], x);
    Real doubt = doubt_of(site_read3(light, SIGNAL_GLOSS * PLANES_A_SIGNAL),
                          site_read(light, SIGNAL_GLOSS * PLANES_A_SIGNAL + NOISE_PLANE));
    Real gloss_bend = 0.12f + 1.4f * site_read(own, GUIDE_ALPHA) + 0.5f * doubt;
    Guide guide = {(Ints)site_read(own, GUIDE_KEY), site_read3(own, GUIDE_NORMAL),
                   site_read3(own, GUIDE_POINT),
                   1 / real_above(site_read(own, GUIDE_WIDTH) * (float)window->reach, REAL_TINY),
                   1 / (gloss_bend * gloss_bend)};
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        float nearness = !tap_counts(window, tap)                ? 0
                         : tap_row(tap) == 1 || !tap_column(tap) ? 0.5f
                                                                 : 0.25f;
        Real2 like = likeness(&guide, tap_site(window, window->guides, x, tap));
        taps->matte[tap] = nearness * like.x;
        taps->gloss[tap] = nearness * like.y;
    }
}

KERNEL_INLINE void filter(const Window *window, int x, int signal, const Taps *taps) {
    int plane = signal * PLANES_A_SIGNAL;
    prefetch_planes(window->signals, 3, x, plane, PLANES_A_SIGNAL);
    prefetch_planes(&window->out, 1, x, plane, PLANES_A_SIGNAL);
    Site guide = site_beside(window->guides[1], x), own = site_beside(window->signals[1], x);
    Real tolerance = real_all(FILTERS[signal].tolerance);
    if (signal == SIGNAL_GLOSS)
        tolerance +=
            ROUGH_TOLERANCE * real_below(site_read(guide, GUIDE_ALPHA) * (1 / ROUGH_ALPHA), 1);
    Real3 centre = site_read3(own, plane), sum = centre;
    Real own_noise = site_read(own, plane + NOISE_PLANE), noise = own_noise, total = real_all(1);
    const Real *weights = signal == SIGNAL_GLOSS ? taps->gloss : taps->matte;
    Mask noisy = real_positive(own_noise);
    Real haste =
        FILTERS[signal].haste + FILTERS[signal].haste_by_doubt * doubt_of(centre, own_noise);
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        Site light = tap_site(window, window->signals, x, tap);
        Real3 value = site_read3(light, plane);
        Real its_noise = site_read(light, plane + NOISE_PLANE);
        Real weight = weights[tap] *
                      falloff(squared_gap(value, centre) / (tolerance * (own_noise + its_noise)));
        weight = real_where(noisy, weight);
        sum = real3_add_scaled(sum, value, weight);
        noise += weight * weight * its_noise;
        total += weight;
    }
    Real scale = 1 / total;
    write_signal(guide, site_beside(window->out, x), signal, real3_scale(sum, scale),
                 noise * scale * scale * haste);
}

KERNEL_INLINE bool is_noisy(Site row, int x, int signal) {
    return mask_any(
        real_positive(site_read(site_beside(row, x), signal * PLANES_A_SIGNAL + NOISE_PLANE)));
}

// The output still holds the last pass's input. If that was quiet too, it is already right.
KERNEL_INLINE void smooth_run(const Window *window, int x, int signals, bool follows_a_filter) {
    Taps taps;
    bool weighed = false;
    for (int k = 0; k < signals; k++) {
        if (is_noisy(window->signals[1], x, k)) {
            if (!weighed)
                weigh_taps(window, x, &taps);
            weighed = true;
            filter(window, x, k, &taps);
        } else if (!follows_a_filter || is_noisy(window->out, x, k)) {
            for (int plane = k * PLANES_A_SIGNAL; plane < (k + 1) * PLANES_A_SIGNAL; plane++)
                site_write(site_beside(window->out, x), plane,
                           site_read(site_beside(window->signals[1], x), plane));
        }
    }
}

void THIS_BUILD(smooth_row)(const FrameScene *stage, const RenderBuffers *canvas, int pass, int y) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Window window = {.reach = pass_reach(pass),
                     .out = site_at(signals_before(canvas, pass + 1), 0, y)};
    for (int row = 0; row < 3; row++) {
        int source = y + (row - 1) * window.reach;
        window.has_row[row] = source >= 0 && source < plan->height;
        window.guides[row] = site_at(&canvas->guides, 0, window.has_row[row] ? source : y);
        window.signals[row] =
            site_at(signals_before(canvas, pass), 0, window.has_row[row] ? source : y);
    }
    for (int x = 0; x < plan->width; x += LANES) {
        if (pass == 0)
            judge_noise(&window, x, signals_in(stage));
        else
            smooth_run(&window, x, signals_in(stage), pass > 1);
    }
}
