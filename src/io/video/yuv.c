#include "io/video/yuv.h"

#include <math.h>

// One word holds Y, Cb and Cr in fixed point, each wide enough for the sum of four pixels.
enum { FIELD_BITS = 21, FRACTION_BITS = 11 };

#define KR 0.2126
#define KB 0.0722

// What each value of each channel adds. A field may be negative until all three are summed.
typedef struct {
    uint64_t contribution[3][256];
} YuvTables;

static uint64_t pack_fixed_point(double y, double cb, double cr) {
    const double levels[] = {y, cb, cr};
    uint64_t word = 0;
    for (int k = 0; k < 3; k++)
        word += (uint64_t)(int64_t)floor(levels[k] * (1 << FRACTION_BITS) + 0.5) << k * FIELD_BITS;
    return word;
}

static void build_tables(YuvTables *tables) {
    const double lumas[] = {KR, 1 - KR - KB, KB};
    for (int channel = 0; channel < 3; channel++) {
        double luma = lumas[channel];
        double cb = ((channel == 2) - luma) / (1 - KB), cr = ((channel == 0) - luma) / (1 - KR);
        uint64_t start =
            channel ? 0 : pack_fixed_point(16.5, 128.5, 128.5); // the halves are for rounding
        for (int value = 0; value < 256; value++)
            tables->contribution[channel][value] =
                start + pack_fixed_point(219 * luma * value / 255, 112 * cb * value / 255,
                                         112 * cr * value / 255);
    }
}

static inline uint64_t convert_pixel(const YuvTables *tables, const uint8_t *rgb, uint8_t *luma,
                                     int x) {
    uint64_t word = tables->contribution[0][rgb[3 * x]] + tables->contribution[1][rgb[3 * x + 1]] +
                    tables->contribution[2][rgb[3 * x + 2]];
    luma[x] = (uint8_t)(word >> FRACTION_BITS);
    return word;
}

// Two rows of pixels, and their one row of chroma.
typedef struct {
    const uint8_t *rgb[2];
    uint8_t *luma[2], *cb, *cr;
} RowPair;

static inline void convert_block(const YuvTables *tables, RowPair rows, int left, int right) {
    uint64_t sum = convert_pixel(tables, rows.rgb[0], rows.luma[0], left) +
                   convert_pixel(tables, rows.rgb[0], rows.luma[0], right) +
                   convert_pixel(tables, rows.rgb[1], rows.luma[1], left) +
                   convert_pixel(tables, rows.rgb[1], rows.luma[1], right);
    rows.cb[left >> 1] = (uint8_t)(sum >> (FIELD_BITS + FRACTION_BITS + 2));
    rows.cr[left >> 1] = (uint8_t)(sum >> (2 * FIELD_BITS + FRACTION_BITS + 2));
}

// An odd last row or column is paired with itself.
void yuv_from_rgb(const Image *image, uint8_t *const planes[3], const int strides[3]) {
    YuvTables tables;
    build_tables(&tables);
    int width = image->width;
    for (int y = 0; y < image->height; y += 2) {
        int below = y + 1 < image->height ? y + 1 : y;
        RowPair rows = {
            {image_row(image, y), image_row(image, below)},
            {planes[0] + (ptrdiff_t)y * strides[0], planes[0] + (ptrdiff_t)below * strides[0]},
            planes[1] + (ptrdiff_t)y / 2 * strides[1],
            planes[2] + (ptrdiff_t)y / 2 * strides[2]};
        for (int x = 0; x + 1 < width; x += 2)
            convert_block(&tables, rows, x, x + 1);
        if (width % 2)
            convert_block(&tables, rows, width - 1, width - 1);
    }
}
