// Scores a row of squares. See region.h.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "tools/compare/region.h"

SquareKernel THIS_BUILD(score_squares);

static inline Real score_channel(const SquareBand *band, int channel, int x) {
    const float count = SQUARE_CELLS * SQUARE_CELLS;
    Real sum = real_all(0), squares = real_all(0);
    UNROLLED for (int row = 0; row < SQUARE_CELLS; row++) {
        UNROLLED for (int column = 0; column < SQUARE_CELLS; column++) {
            Real cell = real_read(band->cells[row][channel] + x + column);
            sum += cell;
            squares += cell * cell;
        }
    }
    Real mean = sum / count, variance = real_max(squares / count - mean * mean, real_all(0));
    return real_abs(mean) - real_sqrt(variance * (1 / (count - 1)));
}

void THIS_BUILD(score_squares)(const SquareBand *band, int row) {
    for (int x = 0; x < band->columns; x += LANES) {
        Real before = real_read(band->scores + x), best = before;
        for (int channel = 0; channel < band->channels; channel++)
            best = real_max(best, score_channel(band, channel, x));
        real_write(band->scores + x, best);
        real_write(band->rows + x, real_select(real_less(before, best), real_all((float)row),
                                               real_read(band->rows + x)));
    }
}
