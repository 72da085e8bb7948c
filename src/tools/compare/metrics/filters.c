// Convolution weights and colour matrices, with the constants of Wang et al. (2004) for SSIM and
// Andersson et al. (2020) for FLIP.
#include "tools/compare/metrics/tile.h"

#define EULER 2.71828182845904523536
#define SSIM_SIGMA 1.5 // pixels
// FLIP's default observer is 0.7 m from a 4K screen that is 0.7 m wide.
#define PIXELS_PER_DEGREE (3840 * PI / 180)
#define FEATURE_SIGMA (0.5 * 0.082 * PIXELS_PER_DEGREE)

static double gaussian(int offset, double sigma) {
    return scalar_pow(EULER, -offset * offset / (2 * sigma * sigma));
}

static double gaussian_sum(int radius, double sigma) {
    double sum = 0;
    for (int offset = -radius; offset <= radius; offset++)
        sum += gaussian(offset, sigma);
    return sum;
}

static FilterTaps gaussian_filter(int radius, double sigma, double total) {
    FilterTaps filter = {0};
    double scale = total / gaussian_sum(radius, sigma);
    for (int offset = 0; offset <= radius; offset++)
        filter.weights[offset] = (float)(scale * gaussian(offset, sigma));
    return filter;
}

// In pixels, of exp(-pi^2 d^2 / spread), where d is in degrees.
static double sigma_of(double spread) { return PIXELS_PER_DEGREE * sqrt(spread / 2) / PI; }

// Each Gaussian is applied along both axes, so its weights sum to the square root of its fraction.
static void make_blue_yellow(FilterTaps filters[2]) {
    static const double amplitudes[] = {34.1, 13.5}, spreads[] = {0.04, 0.025};
    double integrals[2];
    for (int i = 0; i < 2; i++) {
        double sum = gaussian_sum(MAX_RADIUS, sigma_of(spreads[i]));
        integrals[i] = amplitudes[i] * sqrt(PI / spreads[i]) * sum * sum;
    }
    for (int i = 0; i < 2; i++)
        filters[i] = gaussian_filter(MAX_RADIUS, sigma_of(spreads[i]),
                                     sqrt(integrals[i] / (integrals[0] + integrals[1])));
}

// The Gaussian's first or second derivative, with its positive weights summing to 1 and its
// negative ones to -1.
static FilterTaps derivative_filter(int order) {
    double weights[FEATURE_RADIUS + 1], totals[2] = {0};
    for (int offset = 0; offset <= FEATURE_RADIUS; offset++) {
        double x = offset / FEATURE_SIGMA;
        weights[offset] = (order == 1 ? x : x * x - 1) * gaussian(offset, FEATURE_SIGMA);
        totals[weights[offset] < 0] += fabs(weights[offset]) * (order == 2 && offset ? 2 : 1);
    }
    FilterTaps filter = {0};
    for (int offset = 0; offset <= FEATURE_RADIUS; offset++)
        filter.weights[offset] = (float)(weights[offset] / totals[weights[offset] < 0]);
    return filter;
}

static void make_matrices(MetricFilters *filters) {
    const Vec3 rows[] = {vec3_scale((Vec3){0.41238656, 0.35759149, 0.18045049}, 1 / 0.950428545),
                         {0.21263682, 0.71518298, 0.07218020},
                         vec3_scale((Vec3){0.01933062, 0.11919716, 0.95037259}, 1 / 1.088900371)};
    double determinant = vec3_dot(rows[0], vec3_cross(rows[1], rows[2]));
    for (int i = 0; i < 3; i++) {
        Vec3 inverse_column = vec3_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]);
        for (int j = 0; j < 3; j++) {
            filters->xyz_from_rgb[i][j] = (float)vec3_at(rows[i], j);
            filters->rgb_from_xyz[j][i] = (float)(vec3_at(inverse_column, j) / determinant);
        }
    }
}

MetricFilters filters_make(void) {
    MetricFilters filters = {.ssim = gaussian_filter(SSIM_RADIUS, SSIM_SIGMA, 1),
                             .luminance = gaussian_filter(NARROW_RADIUS, sigma_of(0.0047), 1),
                             .red_green = gaussian_filter(NARROW_RADIUS, sigma_of(0.0053), 1),
                             .feature = gaussian_filter(FEATURE_RADIUS, FEATURE_SIGMA, 1),
                             .edge = derivative_filter(1),
                             .point = derivative_filter(2)};
    make_blue_yellow(filters.blue_yellow);
    make_matrices(&filters);
    return filters;
}
