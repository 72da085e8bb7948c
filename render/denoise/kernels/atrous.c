// Edge-avoiding a-trous wavelet filter: a few 3x3 passes with growing steps (Dammertz et al.,
// "Edge-avoiding a-trous wavelet transform for fast global illumination filtering", 2010).
// A tap counts if it lies on a similar surface and its radiance differs by no more than the
// variance explains (SVGF: Schied et al., "Spatiotemporal variance-guided filtering", 2017). So a
// hard shadow, which has little variance, stays sharp, and the filter fades out as the sample count
// grows.
#include "render/denoise/denoise.h"
#include "render/denoise/kernels/filter_taps.h"
#include "render/denoise/kernels/soft_light.h"

// Fitted to converged images of diffuse, glossy, glass, point-lit and blurred scenes.
static const struct {
    float tolerance; // a tap's weight is 0 once its squared difference is this many variances
    // Stratified samples converge faster than independent ones, so each pass leaves only this
    // fraction of the variance that those would have. Rare bright samples do not, which the second
    // term adds back.
    float variance_scale, variance_scale_by_noise;
    float pair_scale; // on the tolerance, for a pair of opposite taps
} FILTERS[LAYERED_SIGNALS] = {[SIGNAL_DIRECT] = {6.5f, 0.3f, 0, 1},
                              [SIGNAL_INDIRECT] = {40, 0.54f, 0.06f, 2.2f},
                              [SIGNAL_SPECULAR] = {10, 0.27f, 0.65f, 1},
                              [SIGNAL_LAYER_DIRECT] = {12, 0.5f, 0, 1.5f},
                              [SIGNAL_LAYER_INDIRECT] = {40, 0.7f, 0.3f, 2.2f}};
#define ROUGH_TOLERANCE 64.f // added for a specular lobe that is too rough to hold a sharp image
#define ROUGH_ALPHA 0.1f
#define BLOCK_VARIANCE_SHARE 0.35f

AtrousKernel KERNEL_VARIANT(atrous_row);

// The part of the variance that remains because a pixel's samples are stratified: count^(-3/8).
KERNEL_INLINE Real stratification_gain(Real count) {
    Real fourth_root = real_sqrt(real_sqrt(real_maxf(count, 1)));
    return 1 / (fourth_root * real_sqrt(fourth_root));
}

// Variance too small to show becomes exactly 0, and later passes skip that pixel.
KERNEL_INLINE void write_signal(RowCursor guide, RowCursor out, int signal, Real3 value,
                                Real variance) {
    Real threshold = cursor_read(guide, surface_plane(signal_surface(signal), GUIDE_THRESHOLD));
    cursor_write3(out, signal * PLANES_PER_SIGNAL, value);
    cursor_write(out, signal * PLANES_PER_SIGNAL + VARIANCE_PLANE,
                 real_where(real_less(threshold, variance), variance));
}

// Even nine pixels may all miss a rare light, and would be left as a dark speck. So their variance
// is at least a share of their block's. `guide` has that in units of radiance, for both lobes.
KERNEL_INLINE Real block_variance(RowCursor guide) {
    Real3 albedo =
        real3_add(cursor_read3(guide, GUIDE_DIFFUSE), cursor_read3(guide, GUIDE_SPECULAR));
    return BLOCK_VARIANCE_SHARE * cursor_read(guide, GUIDE_NOISE) /
           real_maxf(real3_dot(albedo, albedo) / 3, 0.01f);
}

// One pixel's few samples give a poor estimate, so it is pooled over the 3x3 neighbourhood. At one
// sample per pixel, only the differences between pixels can tell.
KERNEL_INLINE void estimate_variance(const FilterWindow *window, int x, int first_signal,
                                     int end_signal) {
    int keys = surface_plane(signal_surface(first_signal), GUIDE_KEY), counts = keys + GUIDE_COUNT;
    RowCursor own = cursor_offset(window->guides[1], x), out = cursor_offset(window->out, x);
    prefetch_planes(window->guides, 3, x, keys, 2);
    Ints key = (Ints)cursor_read(own, keys);
    Real count = cursor_read(own, counts), degrees_of_freedom = real_splat(0),
         pixels = real_splat(0);
    if (!mask_any(real_positive(count))) { // the sky
        for (int plane = first_signal * PLANES_PER_SIGNAL; plane < end_signal * PLANES_PER_SIGNAL;
             plane++)
            cursor_write(out, plane, real_splat(0));
        return;
    }
    Mask same[TAPS];
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        RowCursor guide = tap_cursor(window, window->guides, x, tap);
        same[tap] =
            ints_equal((Ints)cursor_read(guide, keys), key) & mask_if(tap_is_valid(window, tap));
        degrees_of_freedom += real_where(same[tap], cursor_read(guide, counts) - 1);
        pixels += real_where(same[tap], real_splat(1));
    }
    degrees_of_freedom += count - 1;
    Mask enough = real_less(real_splat(2), degrees_of_freedom);
    Real scale = 1 / real_maxf(real_select(enough, degrees_of_freedom * count, 2 * pixels), 1);
    // A few samples may all err alike. That shows as a deviation from the neighbours' mean.
    Real deviation_scale = 1 / real_maxf(pixels * pixels * count * count, 1);
    Real centre_scale = 1 / real_maxf(count * (count - 1), 1), gain = stratification_gain(count);
    for (int k = first_signal; k < end_signal; k++) {
        int plane = k * PLANES_PER_SIGNAL;
        prefetch_planes(window->signals, 3, x, plane, PLANES_PER_SIGNAL);
        prefetch_planes(&window->out, 1, x, plane, PLANES_PER_SIGNAL);
        RowCursor input = cursor_offset(window->signals[1], x);
        Real3 centre = cursor_read3(input, plane);
        Real centre_deviations = cursor_read(input, plane + VARIANCE_PLANE),
             within = centre_deviations, between = real_splat(0);
        Real3 deviation = real3_splat(0);
        UNROLLED for (int tap = 0; tap < TAPS; tap++) {
            RowCursor other = tap_cursor(window, window->signals, x, tap);
            Real3 difference =
                real3_where(same[tap], real3_sub(cursor_read3(other, plane), centre));
            within += real_where(same[tap], cursor_read(other, plane + VARIANCE_PLANE));
            between += real3_dot(difference, difference);
            deviation = real3_add(deviation, difference);
        }
        between = real_select(real_positive(pixels), between, real3_dot(centre, centre));
        Real variance = real_max(real_select(enough, within, between) * scale,
                                 centre_deviations * centre_scale);
        variance = real_max(variance, real3_dot(deviation, deviation) * deviation_scale);
        if (k == SIGNAL_INDIRECT)
            variance = real_max(variance, block_variance(own));
        // A pixel that found no light at all has zero sample variance, but must not be left black.
        write_signal(own, out, k, centre,
                     real_where(real_positive(count), real_maxf(variance * gain, 1e-16f)));
    }
}

KERNEL_INLINE void filter(const FilterWindow *window, int x, int signal, const Real weights[TAPS]) {
    int plane = signal * PLANES_PER_SIGNAL;
    prefetch_planes(window->signals, 3, x, plane, PLANES_PER_SIGNAL);
    prefetch_planes(&window->out, 1, x, plane, PLANES_PER_SIGNAL);
    RowCursor guide = cursor_offset(window->guides[1], x),
              own = cursor_offset(window->signals[1], x);
    Real tolerance = real_splat(FILTERS[signal].tolerance);
    if (signal == SIGNAL_DIRECT || signal == SIGNAL_LAYER_DIRECT)
        tolerance *= window->direct_scale;
    if (signal == SIGNAL_SPECULAR)
        tolerance +=
            ROUGH_TOLERANCE * real_minf(cursor_read(guide, GUIDE_ALPHA) * (1 / ROUGH_ALPHA), 1);
    Real3 centre = cursor_read3(own, plane), sum = centre;
    Real centre_variance = cursor_read(own, plane + VARIANCE_PLANE), variance = centre_variance,
         total = real_splat(1);
    Mask noisy = real_positive(centre_variance);
    Real variance_scale =
        FILTERS[signal].variance_scale +
        FILTERS[signal].variance_scale_by_noise * relative_noise(centre, centre_variance);
    // Opposite taps also count as a pair, by how far their mean is from the centre. So a gradient,
    // such as a penumbra, is smoothed along its slope too.
    UNROLLED for (int tap = 0; tap < TAPS / 2; tap++) {
        const int pair[2] = {tap, TAPS - 1 - tap};
        Real3 values[2];
        Real variances[2], tap_weights[2];
        UNROLLED for (int k = 0; k < 2; k++) {
            RowCursor input = tap_cursor(window, window->signals, x, pair[k]);
            values[k] = cursor_read3(input, plane);
            variances[k] = cursor_read(input, plane + VARIANCE_PLANE);
            tap_weights[k] =
                weights[pair[k]] * falloff(distance_squared(values[k], centre) /
                                           (tolerance * (centre_variance + variances[k])));
        }
        Real curvature = distance_squared(
            real3_scale(real3_add(values[0], values[1]), real_splat(0.5f)), centre);
        Real pair_weight =
            real_min(weights[pair[0]], weights[pair[1]]) *
            falloff(curvature / (tolerance * FILTERS[signal].pair_scale *
                                 (centre_variance + 0.25f * (variances[0] + variances[1]))));
        UNROLLED for (int k = 0; k < 2; k++) {
            Real weight = real_where(noisy, real_max(tap_weights[k], pair_weight));
            sum = real3_add_scaled(sum, values[k], weight);
            variance += weight * weight * variances[k];
            total += weight;
        }
    }
    Real scale = 1 / total;
    write_signal(guide, cursor_offset(window->out, x), signal, real3_scale(sum, scale),
                 variance * scale * scale * variance_scale);
}

KERNEL_INLINE bool is_noisy(RowCursor row, int x, int signal) {
    return mask_any(real_positive(
        cursor_read(cursor_offset(row, x), signal * PLANES_PER_SIGNAL + VARIANCE_PLANE)));
}

// The output still holds the last pass's input. If that was quiet too, it is already right.
KERNEL_INLINE void filter_run(const FilterWindow *window, int x, int first_signal, int end_signal,
                              bool after_filter) {
    Real weights[TAPS];
    bool has_weights = false;
    for (int k = first_signal; k < end_signal; k++) {
        if (is_noisy(window->signals[1], x, k)) {
            if (k == SIGNAL_SPECULAR)
                specular_tap_weights(window, x, weights);
            else if (!has_weights && first_signal == SIGNALS)
                layer_tap_weights(window, x, weights);
            else if (!has_weights)
                diffuse_tap_weights(window, x, weights);
            has_weights = true;
            filter(window, x, k, weights);
        } else if (!after_filter || is_noisy(window->out, x, k)) {
            for (int plane = k * PLANES_PER_SIGNAL; plane < (k + 1) * PLANES_PER_SIGNAL; plane++)
                cursor_write(cursor_offset(window->out, x), plane,
                             cursor_read(cursor_offset(window->signals[1], x), plane));
        }
    }
}

KERNEL_FUNCTION void filter_layers(const FilterWindow *window, int x, int pass) {
    if (pass > 0)
        filter_run(window, x, SIGNALS, LAYERED_SIGNALS, pass > 1);
    else
        estimate_variance(window, x, SIGNALS, LAYERED_SIGNALS);
}

void KERNEL_VARIANT(atrous_row)(const FrameScene *scene, const RenderBuffers *buffers, int pass,
                                int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    FilterWindow window = {.step = atrous_step(pass),
                           .direct_scale = has_only_soft_boxes(scene) ? SOFT_LIGHT_TOLERANCE : 1,
                           .out = cursor_at(pass_input(buffers, pass + 1), 0, y)};
    for (int row = 0; row < 3; row++) {
        int source = y + (row - 1) * window.step;
        window.has_row[row] = source >= 0 && source < settings->height;
        window.guides[row] = cursor_at(&buffers->guides, 0, window.has_row[row] ? source : y);
        window.signals[row] =
            cursor_at(pass_input(buffers, pass), 0, window.has_row[row] ? source : y);
    }
    for (int x = 0; x < settings->width; x += LANES) {
        if (!cells_are_drawn(buffers->cells, x, y, LANES))
            continue;
        if (pass > 0) {
            filter_run(&window, x, 0, signal_count(scene), pass > 1);
            continue;
        }
        estimate_variance(&window, x, SIGNAL_DIRECT, SIGNAL_SPECULAR);
        if (signal_count(scene) == SIGNALS)
            estimate_variance(&window, x, SIGNAL_SPECULAR, SIGNALS);
    }
    if (!has_lit_layers(scene))
        return;
    FilterWindow copy = window; // so that the loop above can keep it in registers
    for (int x = 0; x < settings->width; x += LANES)
        if (cells_are_drawn(buffers->cells, x, y, LANES))
            filter_layers(&copy, x, pass);
}
