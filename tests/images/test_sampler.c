// The Sobol sampler's stratification and independence, discrete distributions, and SIMD
// trigonometry.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "render/sampling/kernels/distribution1d_sample.h"
#include "render/sampling/kernels/sobol_sampler.h"
#include "tests/support/check.h"

enum { MAX_POINTS = 4096 };

static Vec3 sample_at(int x, int y, int sample, int samples, uint32_t seed, SampleDim dim,
                      int bounce) {
    Real2 pair =
        sample_2d(sampler_start(ints_splat(x), ints_splat(y), ints_splat(sample), samples, seed),
                  dim, bounce);
    assert_true(pair.x[0] > 0 && pair.x[0] < 1 && pair.y[0] > 0 && pair.y[0] < 1);
    return (Vec3){pair.x[0], pair.y[0], 0};
}

// A (0, m, 2)-net: however the square is cut into that many equal cells, each holds one point.
static void assert_is_a_net(const Vec3 *points, int count) {
    for (int columns = 1; columns <= count; columns *= 2) {
        bool taken[MAX_POINTS] = {0};
        int rows = count / columns;
        for (int i = 0; i < count; i++) {
            bool *cell = &taken[(int)(points[i].y * rows) * columns + (int)(points[i].x * columns)];
            check(!*cell, "two of %d points share a cell, with %d columns", count, columns);
            *cell = true;
        }
    }
}

static void the_samples_of_a_pixel_and_of_a_block_are_stratified(void **unused) {
    static Vec3 points[MAX_POINTS];
    Random random = {1};
    for (int trial = 0; trial < 4 * 7 * DIM_COUNT; trial++) {
        int side = 1 << trial % 4, samples = 1 << trial / 4 % 7, count = side * side * samples;
        int left = side * (int)random_uniform(&random, 0, 2000),
            top = side * (int)random_uniform(&random, 0, 2000);
        for (int i = 0; i < count; i++)
            points[i] =
                sample_at(left + i % side, top + i / side % side, i / (side * side), samples,
                          (uint32_t)trial, (SampleDim)(trial / (4 * 7)), trial % 5);
        assert_is_a_net(points, count);
    }
}

// Random points would have a mean chi-squared of 63. Scrambled ones move in groups of up to eight,
// so single pairs stray further, but a correlation of only 0.1 would add 160.
static void dimensions_bounces_and_seeds_are_independent(void **unused) {
    enum { SIDE = 8, POINTS = 64 * 64 * 4, STREAMS = 4 * DIM_COUNT };
    static uint8_t cells[2 * STREAMS][POINTS];
    for (int stream = 0; stream < STREAMS; stream++) {
        for (int i = 0; i < POINTS; i++) {
            Vec3 pair = sample_at(i / 4 % 64, i / 256, i % 4, 4, stream / DIM_COUNT / 2,
                                  (SampleDim)(stream % DIM_COUNT), stream / DIM_COUNT % 2);
            cells[2 * stream][i] = (uint8_t)(pair.x * SIDE);
            cells[2 * stream + 1][i] = (uint8_t)(pair.y * SIDE);
        }
    }
    double sum = 0, pairs = 0;
    for (int first = 0; first < 2 * STREAMS; first++) {
        for (int second = 0; second < first; second++, pairs++) {
            int counts[SIDE * SIDE] = {0};
            for (int i = 0; i < POINTS; i++)
                counts[cells[first][i] * SIDE + cells[second][i]]++;
            double expected = (double)POINTS / (SIDE * SIDE), chi_squared = 0;
            for (int cell = 0; cell < SIDE * SIDE; cell++)
                chi_squared += pow(counts[cell] - expected, 2) / expected;
            check(chi_squared < 63 + 160, "numbers %d and %d have a chi-squared of %g", first,
                  second, chi_squared);
            sum += chi_squared;
        }
    }
    assert_below(sum / pairs, 63);
}

static void any_count_of_samples_is_unbiased(void **unused) {
    const int counts[] = {1, 3, 5, 9, 100};
    enum { PIXELS = 1024 };
    for (size_t k = 0; k < COUNT_OF(counts); k++) {
        int points = PIXELS * counts[k], inside = 0;
        for (int i = 0; i < points; i++)
            inside += vec3_length(sample_at(i % 32, i / 32 % 32, i / PIXELS, counts[k], 7, DIM_BSDF,
                                            1)) < 1;
        assert_near((double)inside / points, PI / 4, 4 * sqrt(PI / 4 * (1 - PI / 4) / points));
    }
}

static void a_discrete_distribution_follows_its_weights(void **unused) {
    enum { ITEMS = 300 };
    Distribution1D distribution = {0};
    Random random = {2};
    double weights[ITEMS], total = 0;
    for (int i = 0; i < ITEMS; i++) {
        ARRAY_PUSH(distribution.pmf, i % 7 ? (float)exp(random_uniform(&random, -9, 3)) : 0);
        total += weights[i] = distribution.pmf.items[i];
    }
    distribution1d_build(&distribution);
    double drawn[ITEMS] = {0}, quantum = 1 / (double)distribution.inverse_cdf.count;
    for (uint32_t k = 0; k < 1 << 16; k++)
        drawn[distribution1d_sample(&distribution, (Uints){k << 16}, mask_all())[0]] += 0x1p-16;
    for (int i = 0; i < ITEMS; i++) {
        assert_near(drawn[i], distribution.pmf.items[i], 0);
        assert_near(drawn[i], weights[i] / total, weights[i] > 0 ? quantum : 0);
    }
    distribution1d_free(&distribution);
}

// To a few roundings of floats.
static void angles_agree_with_the_c_library(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 20000; trial++) {
        float turns = trial < 64 ? (float)(trial - 32) / 8 : (float)random_uniform(&random, -3, 3);
        Real2 point = real_cos_sin_turns(real_splat(turns));
        assert_near(point.x[0], cos(2 * PI * turns), 3e-7);
        assert_near(point.y[0], sin(2 * PI * turns), 3e-7);
        float scale = (float)exp(random_uniform(&random, -20, 20));
        double x = point.x[0] * scale, y = point.y[0] * scale;
        double found = real_angle_turns(real_splat((float)x), real_splat((float)y))[0];
        assert_near(found, 0, 0.5);
        assert_near(remainder(found - atan2(y, x) / (2 * PI), 1), 0, 2e-7);
    }
    assert_near(real_angle_turns(real_splat(0), real_splat(0))[0], 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_samples_of_a_pixel_and_of_a_block_are_stratified),
        cmocka_unit_test(dimensions_bounces_and_seeds_are_independent),
        cmocka_unit_test(any_count_of_samples_is_unbiased),
        cmocka_unit_test(a_discrete_distribution_follows_its_weights),
        cmocka_unit_test(angles_agree_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
