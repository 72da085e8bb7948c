// The metrics of `compare`, against published values, their definitions, and their properties.
#include "tests/support/check.h"
#include "tests/support/samples.h"
#include "tools/compare/metrics/thresholds.h"

static const PixelRects NO_RECTS;

static Metrics measure_on(Cpu cpu, const Image *a, const Image *b, const PixelRects *ignored) {
    Image images[] = {sample_copy(a), sample_copy(b)};
    Metrics metrics = metrics_measure(images, ignored, cpu, NULL);
    free(images[0].pixels.items);
    free(images[1].pixels.items);
    return metrics;
}

// Frees the images.
static Metrics measure_ignoring(Image a, Image b, const PixelRects *ignored) {
    Cpu cpu = {0};
    Error error;
    assert_ok(cpu_choose_isa(NULL, &cpu.isa, &error));
    Metrics metrics = measure_on(cpu, &a, &b, ignored);
    free(a.pixels.items);
    free(b.pixels.items);
    return metrics;
}

static Metrics measure(Image a, Image b) { return measure_ignoring(a, b, &NO_RECTS); }

static void assert_scores(Metrics metrics, double psnr, double ssim, double flip) {
    assert_near(metrics.values[METRIC_PSNR], psnr, 1e-4);
    assert_near(metrics.values[METRIC_SSIM], ssim, 2e-6);
    assert_near(metrics.values[METRIC_FLIP], flip, 1e-4);
}

// The expected values are scikit-image's and those of NVIDIA's own FLIP.
static void the_scores_are_the_published_ones(void **unused) {
    Image coarse = sample_ramps(), moved = sample_ramps();
    for (size_t i = 0; i < coarse.pixels.count; i++)
        coarse.pixels.items[i] &= 0xe0;
    for (int y = 0; y < moved.height; y++)
        memmove(image_row(&moved, y) + 3, image_row(&moved, y), image_row_bytes(&moved) - 3);
    assert_scores(measure(sample_ramps(), coarse), 22.6190, 0.755474, 0.341262);
    assert_scores(measure(sample_ramps(), moved), 14.3724, 0.873115, 0.174068);
    assert_scores(measure(sample_flat(64, 48, 128), sample_flat(64, 48, 138)), 28.1308, 0.997178,
                  0.1490);
    assert_scores(measure(sample_flat(64, 48, 0), sample_flat(64, 48, 255)), 0, 0.000100, 0.9674);
    assert_scores(measure(sample_flat(1, 1, 128), sample_flat(1, 1, 138)), 28.1308, 0.997178,
                  0.1490);
}

// Equation 13 of Wang et al., as it is written.
static double textbook_ssim_at(const Image *a, const Image *b, int x, int y, int channel) {
    double total = 0, mean_a = 0, mean_b = 0, aa = 0, bb = 0, ab = 0, gaussian[11];
    for (int i = 0; i < 11; i++)
        gaussian[i] = exp(-(i - 5) * (i - 5) / (2 * 1.5 * 1.5));
    for (int j = 0; j < 11; j++) {
        for (int i = 0; i < 11; i++) {
            int at = 3 * (x + i - 5) + channel;
            double p = image_row(a, y + j - 5)[at], q = image_row(b, y + j - 5)[at];
            double weight = gaussian[i] * gaussian[j];
            total += weight, mean_a += weight * p, mean_b += weight * q;
            aa += weight * p * p, bb += weight * q * q, ab += weight * p * q;
        }
    }
    mean_a /= total, mean_b /= total;
    double means = mean_a * mean_a + mean_b * mean_b, c1 = 2.55 * 2.55, c2 = 7.65 * 7.65;
    return (2 * mean_a * mean_b + c1) * (2 * (ab / total - mean_a * mean_b) + c2) /
           ((means + c1) * ((aa + bb) / total - means + c2));
}

static PixelRect random_rect(const Image *image, Random *random) {
    PixelRect rect = {(int)random_uniform(random, 0, image->width)};
    rect.y = (int)random_uniform(random, 0, image->height);
    rect.width = 1 + (int)random_uniform(random, 0, image->width - rect.x);
    rect.height = 1 + (int)random_uniform(random, 0, image->height - rect.y);
    return rect;
}

static void any_size_meets_the_definitions(void **unused) {
    const int sizes[][2] = {{11, 11}, {129, 17}, {23, 97}, {270, 101}};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Image a = sample_noise(sizes[i][0], sizes[i][1], 3, &random), b = sample_copy(&a);
        sample_brighten(&b, random_rect(&a, &random), 60);
        sample_brighten(&b, random_rect(&a, &random), -25);
        double ssim = 0, squared_error = 0, max_error = 0, pixels = 0;
        for (int y = 0; y < a.height; y++) {
            for (int x = 0; x < a.width; x++) {
                const uint8_t *p = image_row(&a, y) + 3 * x, *q = image_row(&b, y) + 3 * x;
                pixels += memcmp(p, q, 3) != 0;
                for (int channel = 0; channel < 3; channel++) {
                    squared_error += pow(p[channel] - q[channel], 2);
                    max_error = fmax(max_error, abs(p[channel] - q[channel]));
                    if (x >= 5 && y >= 5 && x < a.width - 5 && y < a.height - 5)
                        ssim += textbook_ssim_at(&a, &b, x, y, channel);
                }
            }
        }
        Metrics metrics = measure(a, b);
        assert_near(metrics.values[METRIC_SSIM], ssim / 3 / (a.width - 10) / (a.height - 10), 2e-6);
        assert_near(metrics.values[METRIC_PSNR],
                    10 * log10(255.0 * 255 * 3 * a.width * a.height / squared_error), 1e-9);
        assert_near(metrics.values[METRIC_MAX_ERROR], max_error, 0);
        assert_near(metrics.values[METRIC_PIXELS], pixels, 0);
    }
}

static void a_mark_scores_the_same_across_tile_borders(void **unused) {
    double flip = 0;
    for (int shift = 0; shift < 60; shift += 3) {
        Image marked = sample_flat(200, 160, 90);
        sample_brighten(&marked, (PixelRect){90 + shift, 60 + shift, 7, 5}, 100);
        Metrics metrics = measure(sample_flat(200, 160, 90), marked);
        flip = shift ? flip : metrics.values[METRIC_FLIP];
        assert_near(metrics.values[METRIC_FLIP] / flip, 1, 1e-6);
    }
}

static void order_threads_and_kernels_change_nothing(void **unused) {
    Random random = {2};
    Pool *pool = pool_create(3);
    for (int channels = 3; channels <= 4; channels++) {
        Image a = sample_noise(141, 203, channels, &random),
              b = sample_noise(141, 203, channels, &random);
        sample_brighten(&b, (PixelRect){30, 150, 20, 20}, 200);
        Metrics portable = measure_on((Cpu){NULL, ISA_PORTABLE}, &a, &b, &NO_RECTS);
        for (Isa isa = 0; isa < ISA_COUNT; isa++) {
            if (!cpu_supports_isa(isa))
                continue;
            Metrics other = measure_on((Cpu){pool, isa}, &b, &a, &NO_RECTS);
            assert_memory_equal(portable.values, other.values, sizeof portable.values);
            assert_memory_equal(&portable.worst, &other.worst, sizeof portable.worst);
        }
        free(a.pixels.items);
        free(b.pixels.items);
    }
    pool_destroy(pool);
}

static Image flat_rgba(int level, int alpha) {
    Image image = {0};
    image_reshape(&image, 20, 20, 4);
    for (size_t i = 0; i < image.pixels.count; i++)
        image.pixels.items[i] = i % 4 == 3 ? alpha : level;
    return image;
}

static void alpha_counts_but_transparent_colour_does_not(void **unused) {
    assert_near(measure(flat_rgba(10, 0), flat_rgba(200, 0)).values[METRIC_PIXELS], 0, 0);
    assert_near(measure(flat_rgba(10, 255), sample_flat(20, 20, 10)).values[METRIC_PIXELS], 0, 0);
    assert_near(measure(flat_rgba(10, 0), flat_rgba(200, 3)).values[METRIC_MAX_ERROR], 3, 0);
    assert_near(measure(flat_rgba(10, 1), flat_rgba(11, 1)).values[METRIC_PIXELS], 400, 0);
    // Either would vanish over one background.
    for (int level = 0; level <= 255; level += 255) {
        Metrics metrics = measure(sample_flat(20, 20, level), flat_rgba(level, 0));
        assert_near(metrics.values[METRIC_MAX_ERROR], 255, 0);
        assert_near(metrics.values[METRIC_FLIP], 0.9674, 1e-4);
        assert_below(metrics.values[METRIC_SSIM], 0.76);
        assert_below(metrics.values[METRIC_PSNR], 6.1);
    }
}

static Image flat_deep(uint16_t value) {
    Image image = {.is_16bit = true};
    image_reshape(&image, 20, 20, 3);
    for (size_t i = 0; i < image.pixels.count; i += sizeof value)
        memcpy(image.pixels.items + i, &value, sizeof value);
    return image;
}

static void images_are_compared_at_the_lower_bit_depth(void **unused) {
    Metrics last_bit = measure(flat_deep(65534), flat_deep(65535));
    assert_near(last_bit.values[METRIC_MAX_ERROR], 1.0 / 257, 1e-12);
    assert_near(last_bit.values[METRIC_PSNR], 20 * log10(65535), 0.05);
    assert_near(
        measure(flat_deep(100 * 257 + 128), sample_flat(20, 20, 100)).values[METRIC_MAX_ERROR], 0,
        0);
    assert_near(
        measure(sample_flat(20, 20, 100), flat_deep(100 * 257 + 129)).values[METRIC_MAX_ERROR], 1,
        0);
    assert_scores(measure(flat_deep(128 * 257), flat_deep(138 * 257)), 28.1308, 0.997178, 0.1490);
}

static void what_is_ignored_has_no_effect(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 10; trial++) {
        Image a = sample_noise(140, 40, 3, &random), b = sample_noise(140, 40, 3, &random);
        PixelRect rects[] = {
            random_rect(&a, &random), random_rect(&a, &random), {135, 38, 900, 900}};
        PixelRects ignored = {rects, COUNT_OF(rects)};
        Metrics before = measure_ignoring(sample_copy(&a), sample_copy(&b), &ignored);
        sample_brighten(&a, rects[0], 99);
        sample_brighten(&b, rects[1], -99);
        Metrics after = measure_ignoring(a, b, &ignored);
        assert_memory_equal(before.values, after.values, sizeof before.values);
    }
    // Nor does it dilute the means.
    PixelRect half = {0, 0, 300, 48};
    Metrics metrics = measure_ignoring(sample_flat(600, 48, 128), sample_flat(600, 48, 138),
                                       &(PixelRects){&half, 1});
    assert_int_equal(metrics.counted, 300 * 48);
    assert_near(metrics.values[METRIC_PSNR], 28.1308, 1e-4);
    assert_near(metrics.values[METRIC_FLIP], 0.149, 0.002);
}

static Image noisy_image(Random *random) {
    Image image = sample_noise(150, 110, 3, random);
    for (size_t i = 0; i < image.pixels.count; i++)
        image.pixels.items[i] = 100 + image.pixels.items[i] / 12;
    return image;
}

static bool passes_as_noise(Metrics metrics) {
    Thresholds thresholds = thresholds_complete((Thresholds){0}, TOLERANCE_NOISE);
    return !thresholds_broken(&thresholds, &metrics);
}

static void the_worst_region_is_the_defect_and_not_the_noise(void **unused) {
    Random random = {4};
    for (int trial = 0; trial < 24; trial++) {
        Image a = noisy_image(&random), b = noisy_image(&random);
        sample_brighten(&b, (PixelRect){75, 55, 1, 1}, 255); // a firefly
        assert_true(passes_as_noise(measure(sample_copy(&a), sample_copy(&b))));
        PixelRect defect = {trial & 1 ? 144 : 0, trial & 2 ? 104 : 0, 6, 6};
        if (trial >= 4) {
            defect.x = (int)random_uniform(&random, 0, 144);
            defect.y = (int)random_uniform(&random, 0, 104);
        }
        sample_brighten(&b, defect, -70);
        Metrics metrics = measure(a, b);
        assert_false(passes_as_noise(metrics));
        assert_near(metrics.worst.x + metrics.worst.width / 2.0, defect.x + 3, 3);
        assert_near(metrics.worst.y + metrics.worst.height / 2.0, defect.y + 3, 3);
    }
}

static void widespread_defects_do_not_mask_each_other(void **unused) {
    Random random = {5};
    Image spotted = noisy_image(&random), brighter = noisy_image(&random);
    for (int i = 0; i < 12; i++)
        sample_brighten(&spotted, (PixelRect){5 + i % 4 * 37, 9 + i / 4 * 35, 6, 6}, 100);
    assert_false(passes_as_noise(measure(noisy_image(&random), spotted)));
    sample_brighten(&brighter, (PixelRect){0, 0, 150, 110}, 6);
    assert_false(passes_as_noise(measure(noisy_image(&random), brighter)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scores_are_the_published_ones),
        cmocka_unit_test(any_size_meets_the_definitions),
        cmocka_unit_test(a_mark_scores_the_same_across_tile_borders),
        cmocka_unit_test(order_threads_and_kernels_change_nothing),
        cmocka_unit_test(alpha_counts_but_transparent_colour_does_not),
        cmocka_unit_test(images_are_compared_at_the_lower_bit_depth),
        cmocka_unit_test(what_is_ignored_has_no_effect),
        cmocka_unit_test(the_worst_region_is_the_defect_and_not_the_noise),
        cmocka_unit_test(widespread_defects_do_not_mask_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
