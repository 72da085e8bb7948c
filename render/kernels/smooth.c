// The denoiser's filter: a few passes of nine taps, ever further apart (Dammertz et al.,
// "Edge-avoiding a-trous wavelet transform for fast global illumination filtering", 2010). A tap
// counts if it lies on a like surface and its light differs by no more than the noise explains
// (Schied et al., "Spatiotemporal variance-guided filtering", 2017). So a sharp shadow, which has
// little noise, stays sharp, and the filter fades away as the samples grow.
#include "render/kernels/planes.h"

#include <stdio.h>
static float T[16];
__attribute__((constructor)) static void tune(void) {
    const float d[16] = {6, 12, 12, 3, 0.5f, 1, 0.5f, 1, 1,1,1,1};
    memcpy(T, d, sizeof d);
    for (int i = 0; i < 16; i++) { char n[8]; sprintf(n, "T%d", i); if (getenv(n)) T[i] = (float)atof(getenv(n)); }
}

SmoothKernel THIS_BUILD(smooth_row);

// Three rows of the guides and of a pass's input. A row beyond the picture is left out.
typedef struct {
    Site guides[3], signals[3];
    int first_row, last_row;
    int reach;
} Window;

KERNEL_INLINE Real falloff(Real x) {
    Real rest = real_above(1 - x, 0);
    return rest * rest;
}

// One pixel's few samples say little about its noise, so it is pooled over those around. With one
// sample in each, only the differences between the pixels can tell.
KERNEL_INLINE void judge_noise(const Window *window, int x, int signals, Site out) {
    Site own = site_beside(window->guides[1], x);
    Ints key = (Ints)site_read(own, GUIDE_KEY);
    Real freedom = real_all(0), pixels = real_all(0), within[SIGNALS] = {0}, between[SIGNALS] = {0};
    Real3 centre[SIGNALS];
    UNROLLED for (int k = 0; k < signals; k++) centre[k] = site_read3(site_beside(window->signals[1], x), k * PLANES_A_SIGNAL);
    for (int row = window->first_row; row <= window->last_row; row++) {
        UNROLLED for (int column = -1; column <= 1; column++) {
            Site guide = site_beside(window->guides[row], x + column), light = site_beside(window->signals[row], x + column);
            Mask same = ints_equal((Ints)site_read(guide, GUIDE_KEY), key);
            freedom += real_where(same, site_read(guide, GUIDE_COUNT) - 1);
            pixels += real_where(same, real_all(1));
            UNROLLED for (int k = 0; k < signals; k++) {
                within[k] += real_where(same, site_read(light, k * PLANES_A_SIGNAL + NOISE_PLANE));
                between[k] += real_where(same, squared_gap(site_read3(light, k * PLANES_A_SIGNAL), centre[k]));
            }
        }
    }
    Mask enough = real_less(real_all(2), freedom), alone = mask_without(real_less(pixels, real_all(2)), enough);
    Real scale = 1 / real_above(real_select(enough, freedom * site_read(own, GUIDE_COUNT), 2 * (pixels - 1)), 1);
    UNROLLED for (int k = 0; k < signals; k++) {
        site_write3(out, k * PLANES_A_SIGNAL, centre[k]);
        Real count = site_read(own, GUIDE_COUNT);
        Real itself = site_read(site_beside(window->signals[1], x), k * PLANES_A_SIGNAL + NOISE_PLANE) / real_above(count * (count - 1), 1);
        site_write(out, k * PLANES_A_SIGNAL + NOISE_PLANE,
                   real_select(alone, real3_dot(centre[k], centre[k]), real_max(T[7] * itself, real_select(enough, within[k], between[k]) * scale)));
    }
}

// A pixel's main surface.
typedef struct {
    Ints key;
    Real3 normal, point;
    Real per_metre; // the inverse of how far another body may stand out of its plane
} Guide;

// How much a tap's surface is like the pixel's. Other bodies may share matte light, as the bricks
// of a wall do, but not reflections.
KERNEL_INLINE Real likeness(const Guide *guide, Site tap, Mask *same) {
    Ints key = (Ints)site_read(tap, GUIDE_KEY);
    *same = ints_equal(key, guide->key);
    Real weight = falloff(T[3] * squared_gap(site_read3(tap, GUIDE_NORMAL), guide->normal));
    Mask akin = mask_without(ints_have(key & guide->key, KEY_MATTE), *same);
    Real other = real_all(0);
    if (mask_any(akin)) {
        Real step = real3_dot(real3_sub(site_read3(tap, GUIDE_POINT), guide->point), guide->normal);
        other = real_where(akin, T[4] * falloff(real_abs(step) * guide->per_metre));
    }
    return weight * real_select(*same, real_all(1), other);
}

KERNEL_INLINE void filter(const Window *window, int x, int signals, Site out) {
    Site own = site_beside(window->guides[1], x), own_light = site_beside(window->signals[1], x);
    Guide guide = {(Ints)site_read(own, GUIDE_KEY), site_read3(own, GUIDE_NORMAL), site_read3(own, GUIDE_POINT),
                   1 / real_above(site_read(own, GUIDE_WIDTH) * T[5] * (float)window->reach, REAL_TINY)};
    Real3 centre[SIGNALS], sum[SIGNALS];
    Real own_noise[SIGNALS], noise[SIGNALS], total[SIGNALS];
    UNROLLED for (int k = 0; k < signals; k++) {
        sum[k] = centre[k] = site_read3(own_light, k * PLANES_A_SIGNAL);
        noise[k] = own_noise[k] = site_read(own_light, k * PLANES_A_SIGNAL + NOISE_PLANE);
        total[k] = real_all(1);
    }
    for (int row = window->first_row; row <= window->last_row; row++) {
        for (int column = -1; column <= 1; column += row == 1 ? 2 : 1) {
            int place = x + column * window->reach;
            Site light = site_beside(window->signals[row], place);
            Mask same;
            Real like = likeness(&guide, site_beside(window->guides[row], place), &same) * (row == 1 || !column ? T[6] : T[6] * T[6]);
            UNROLLED for (int k = 0; k < signals; k++) {
                Real3 value = site_read3(light, k * PLANES_A_SIGNAL);
                Real its_noise = site_read(light, k * PLANES_A_SIGNAL + NOISE_PLANE);
                Real weight = like * falloff(squared_gap(value, centre[k]) / (T[k] * (own_noise[k] + its_noise) + 1e-20f));
                if (k == SIGNAL_GLOSS)
                    weight = real_where(same, weight);
                sum[k] = real3_add_scaled(sum[k], value, weight);
                noise[k] += weight * weight * its_noise;
                total[k] += weight;
            }
        }
    }
    UNROLLED for (int k = 0; k < signals; k++) {
        Real scale = 1 / total[k];
        site_write3(out, k * PLANES_A_SIGNAL, real3_scale(sum[k], scale));
        site_write(out, k * PLANES_A_SIGNAL + NOISE_PLANE, noise[k] * scale * scale * T[8 + k]);
    }
}

KERNEL_INLINE void smooth_signals(const Window *window, int pass, int width, int signals, Site out) {
    for (int x = 0; x < width; x += LANES) {
        Ints key = (Ints)site_read(site_beside(window->guides[1], x), GUIDE_KEY);
        if (!mask_any(ints_less(ints_all(KEY_SKY), key)))
            for (int plane = 0; plane < signals * PLANES_A_SIGNAL; plane++)
                site_write(site_beside(out, x), plane, real_all(0));
        else if (pass == 0)
            judge_noise(window, x, signals, site_beside(out, x));
        else
            filter(window, x, signals, site_beside(out, x));
    }
}

void THIS_BUILD(smooth_row)(const Stage *stage, const Canvas *canvas, int pass, int y) {
    const Plan *plan = &stage->scenery->plan;
    int reach = pass_reach(pass);
    Window window = {.first_row = y < reach, .last_row = y + reach < plan->height ? 2 : 1, .reach = reach};
    for (int row = 0; row < 3; row++) {
        int source = row < window.first_row || row > window.last_row ? y : y + (row - 1) * reach;
        window.guides[row] = site_at(&canvas->guides, 0, source);
        window.signals[row] = site_at(&canvas->signals[pass], 0, source);
    }
    Site out = site_at(&canvas->signals[pass + 1], 0, y);
    if (signals_in(stage) == SIGNALS) // a constant count keeps the sums in registers
        smooth_signals(&window, pass, plan->width, SIGNALS, out);
    else
        smooth_signals(&window, pass, plan->width, SIGNAL_GLOSS, out);
}
