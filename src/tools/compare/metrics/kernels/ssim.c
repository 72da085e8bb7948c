// SSIM (Wang, Bovik, Sheikh and Simoncelli, 2004), from the two images' sum and difference.
//
// The textbook form subtracts nearly equal variances, which cancels catastrophically in floats.
// This one gives exactly 1 wherever the images agree.
#include "core/base/cpu.h"
#include "tools/compare/metrics/kernels/convolve.h"

#define SSIM_C1 (0.01f * 255 * 0.01f * 255)
#define SSIM_C2 (0.03f * 255 * 0.03f * 255)

enum { SUM, DIFFERENCE, SUM_SQUARED, DIFFERENCE_SQUARED, MOMENTS };

MetricKernel KERNEL_VARIANT(ssim_of_tile);

static float *plane_of(MetricTile *tile, int moment) {
    return tile->scratch[moment / 2][moment % 2];
}

// The sum is centred on 0, which keeps its square small.
static void find_moments(MetricTile *tile, int channel) {
    for (int y = MAX_RADIUS - SSIM_RADIUS; y < tile->height + MAX_RADIUS + SSIM_RADIUS; y++) {
        for (int at = y * TILE_STRIDE; at < y * TILE_STRIDE + tile_span(tile); at += LANES) {
            Real a = real_load(tile->values[0][channel] + at);
            Real b = real_load(tile->values[1][channel] + at);
            Real sum = a + b - 255, difference = a - b;
            real_store_unaligned(plane_of(tile, SUM) + at, sum);
            real_store_unaligned(plane_of(tile, DIFFERENCE) + at, difference);
            real_store_unaligned(plane_of(tile, SUM_SQUARED) + at, sum * sum);
            real_store_unaligned(plane_of(tile, DIFFERENCE_SQUARED) + at, difference * difference);
        }
    }
}

static Real similarity(const Real means[MOMENTS]) {
    Real sum = means[SUM] + 255, difference_squared = means[DIFFERENCE] * means[DIFFERENCE];
    Real sum_variance = means[SUM_SQUARED] - means[SUM] * means[SUM];
    Real difference_variance =
        real_max(means[DIFFERENCE_SQUARED] - difference_squared, real_splat(0));
    return (1 - difference_squared / ((sum * sum + difference_squared) / 2 + SSIM_C1)) *
           (1 - difference_variance / ((sum_variance + difference_variance) / 2 + SSIM_C2));
}

static void add_row(MetricTile *tile, const FilterTaps *window, int y) {
    _Alignas(CACHE_LINE) float rows[MOMENTS][TILE_STRIDE];
    for (int moment = 0; moment < MOMENTS; moment++) {
        const float *row = plane_of(tile, moment) + (y + MAX_RADIUS) * TILE_STRIDE;
        for (int x = 0; x < tile_span(tile); x += LANES)
            real_store_unaligned(rows[moment] + x,
                                 convolve_even(window, SSIM_RADIUS, row + x, TILE_STRIDE));
    }
    for (int x = 0; x < tile->width; x += LANES) {
        Real means[MOMENTS];
        UNROLLED for (int moment = 0; moment < MOMENTS; moment++) means[moment] =
            convolve_even(window, SSIM_RADIUS, rows[moment] + TILE_MARGIN + x, 1);
        float *loss = tile->ssim_loss[y] + x;
        real_store_unaligned(loss, real_load(loss) + (1 - similarity(means)));
    }
}

void KERNEL_VARIANT(ssim_of_tile)(MetricTile *tile, const MetricFilters *filters) {
    memset(tile->ssim_loss, 0, sizeof tile->ssim_loss);
    for (int channel = 0; channel < tile->channels; channel++) {
        find_moments(tile, channel);
        for (int y = 0; y < tile->height; y++)
            add_row(tile, &filters->ssim, y);
    }
}
