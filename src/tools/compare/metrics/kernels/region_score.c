// SIMD kernel of the region score: |mean| - standard error, for a row of windows. See region.h.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "tools/compare/metrics/region.h"

WindowKernel KERNEL_VARIANT(score_windows);

static inline Real score_channel(const WindowRows *buffer, int channel, int x) {
    const float count = WINDOW_CELLS * WINDOW_CELLS;
    Real sum = real_splat(0), squares = real_splat(0);
    UNROLLED for (int row = 0; row < WINDOW_CELLS; row++) {
        UNROLLED for (int column = 0; column < WINDOW_CELLS; column++) {
            Real cell = real_load_unaligned(buffer->cells[row][channel] + x + column);
            sum += cell;
            squares += cell * cell;
        }
    }
    Real mean = sum / count, variance = real_max(squares / count - mean * mean, real_splat(0));
    return real_abs(mean) - real_sqrt(variance * (1 / (count - 1)));
}

void KERNEL_VARIANT(score_windows)(const WindowRows *buffer, int row) {
    for (int x = 0; x < buffer->columns; x += LANES) {
        Real previous = real_load_unaligned(buffer->scores + x), best = previous;
        for (int channel = 0; channel < buffer->channels; channel++)
            best = real_max(best, score_channel(buffer, channel, x));
        real_store_unaligned(buffer->scores + x, best);
        real_store_unaligned(buffer->rows + x,
                             real_select(real_less(previous, best), real_splat((float)row),
                                         real_load_unaligned(buffer->rows + x)));
    }
}
