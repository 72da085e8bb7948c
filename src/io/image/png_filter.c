#include "io/image/png_filter.h"

// PNG's own numbers. Each guesses a byte from the pixel to the left, the one above, or both.
typedef enum { FILTER_SUB = 1, FILTER_UP, FILTER_AVERAGE } Filter;

enum { RUN = 32 }; // a fixed length, which compilers turn into vector instructions

static inline uint8_t guess(Filter filter, uint8_t left, uint8_t above) {
    uint8_t mean = (uint8_t)((left + above) >> 1);
    return filter == FILTER_SUB ? left : filter == FILTER_UP ? above : mean;
}

__attribute__((always_inline)) static inline void
subtract(Filter filter, const uint8_t *restrict row, const uint8_t *restrict above, size_t size,
         size_t pixel_bytes, uint8_t *restrict filtered) {
    size_t i = 0;
    for (; i < pixel_bytes; i++)
        filtered[i] = (uint8_t)(row[i] - guess(filter, 0, above[i]));
    for (; i + RUN <= size; i += RUN)
        for (size_t k = 0; k < RUN; k++)
            filtered[i + k] =
                (uint8_t)(row[i + k] - guess(filter, row[i + k - pixel_bytes], above[i + k]));
    for (; i < size; i++)
        filtered[i] = (uint8_t)(row[i] - guess(filter, row[i - pixel_bytes], above[i]));
}

// The top row has none above it, so it must take FILTER_SUB.
static void filter_row(Filter filter, const Image *image, int y, uint8_t *filtered) {
    const uint8_t *row = image_row(image, y), *above = image_row(image, y ? y - 1 : 0);
    size_t size = image_row_bytes(image), pixel_bytes = size / (size_t)image->width;
    if (filter == FILTER_SUB)
        subtract(FILTER_SUB, row, above, size, pixel_bytes, filtered);
    else if (filter == FILTER_UP)
        subtract(FILTER_UP, row, above, size, pixel_bytes, filtered);
    else
        subtract(FILTER_AVERAGE, row, above, size, pixel_bytes, filtered);
}

// About the bits that it would take: more for each doubling of a difference.
static size_t cost_of(const uint8_t *filtered, size_t size) {
    size_t cost = 0;
    for (size_t i = 0; i + RUN <= size; i += RUN) {
        uint8_t bits = 0;
        for (size_t k = 0; k < RUN; k++) {
            uint8_t up = filtered[i + k], down = (uint8_t)-up, far = up < down ? up : down;
            bits +=
                (uint8_t)((far > 0) + (far > 0) + (far > 1) + (far > 3) + (far > 7) + (far > 15));
        }
        cost += bits;
    }
    return cost;
}

// Neighbouring rows are alike, so one stands for all.
static Filter choose_filter(const Image *image, int y, uint8_t *scratch) {
    Filter best = FILTER_SUB;
    size_t least = SIZE_MAX;
    for (Filter filter = FILTER_SUB; y > 0 && filter <= FILTER_AVERAGE; filter++) {
        filter_row(filter, image, y, scratch);
        size_t cost = cost_of(scratch, image_row_bytes(image));
        if (cost < least) {
            least = cost;
            best = filter;
        }
    }
    return best;
}

// PNG puts the high byte first. The filters treat each byte alone, so this may follow them.
static void swap_bytes(uint8_t *row, size_t size) {
    for (size_t i = 0; i < size; i += 2) {
        uint8_t low = row[i];
        row[i] = row[i + 1];
        row[i + 1] = low;
    }
}

void png_filter_rows(const Image *image, int top, int bottom, uint8_t *filtered) {
    size_t row_bytes = image_row_bytes(image);
    Filter filter = choose_filter(image, (top + bottom) / 2, filtered);
    for (int y = top; y < bottom; y++, filtered += 1 + row_bytes) {
        filtered[0] = (uint8_t)(y ? filter : FILTER_SUB);
        filter_row(filtered[0], image, y, filtered + 1);
        if (image->deep)
            swap_bytes(filtered + 1, row_bytes);
    }
}
