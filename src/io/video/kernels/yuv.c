// RGB to yuv420p in fixed point, on blocks of a fixed width, which compilers vectorise.
#include "io/video/yuv.h"

enum { BLOCK_QUADS = 16, BLOCK_PIXELS = 4 * BLOCK_QUADS, FRACTION_BITS = 21 };

#define KR 0.2126
#define KB 0.0722
#define KG (1 - KR - KB)

#define FIXED(x) ((int32_t)((x) * (1 << FRACTION_BITS) + ((x) < 0 ? -0.5 : 0.5)))
#define LUMA_SCALE (219.0 / 255)
#define CB_SCALE (112.0 / 255 / (1 - KB) / 4) // for a sum of four pixels
#define CR_SCALE (112.0 / 255 / (1 - KR) / 4)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
    int32_t r, g, b;
} Rgb;

// The halves are for rounding.
ALWAYS_INLINE uint32_t luma_of(Rgb c) {
    return (uint32_t)(FIXED(16.5) + FIXED(LUMA_SCALE * KR) * c.r + FIXED(LUMA_SCALE * KG) * c.g +
                      FIXED(LUMA_SCALE * KB) * c.b) >>
           FRACTION_BITS;
}

ALWAYS_INLINE uint32_t cb_of(Rgb sum) {
    return (uint32_t)(FIXED(128.5) + FIXED(CB_SCALE * KR) * (sum.b - sum.r) +
                      FIXED(CB_SCALE * KG) * (sum.b - sum.g)) >>
           FRACTION_BITS;
}

ALWAYS_INLINE uint32_t cr_of(Rgb sum) {
    return (uint32_t)(FIXED(128.5) + FIXED(CR_SCALE * KB) * (sum.r - sum.b) +
                      FIXED(CR_SCALE * KG) * (sum.r - sum.g)) >>
           FRACTION_BITS;
}

ALWAYS_INLINE int32_t byte_at(const uint8_t *quad, int index) {
    uint32_t word;
    memcpy(&word, quad + index / 4 * 4, sizeof word);
    return (int32_t)(word >> index % 4 * 8 & 255);
}

// Four pixels are three words. Stores their luma, and adds each pair to a sum.
ALWAYS_INLINE void convert_quad(const uint8_t *quad, uint8_t *luma, Rgb sums[2]) {
    uint32_t lumas = 0;
    UNROLLED for (int k = 0; k < 4; k++) {
        Rgb c = {byte_at(quad, 3 * k), byte_at(quad, 3 * k + 1), byte_at(quad, 3 * k + 2)};
        lumas |= luma_of(c) << 8 * k;
        sums[k / 2] = (Rgb){sums[k / 2].r + c.r, sums[k / 2].g + c.g, sums[k / 2].b + c.b};
    }
    memcpy(luma, &lumas, sizeof lumas);
}

typedef struct {
    uint8_t luma[2][BLOCK_PIXELS];
    uint32_t chroma[BLOCK_QUADS]; // two of Cb, then two of Cr
} YuvBlock;

static void convert_block(const uint8_t *restrict upper, const uint8_t *restrict lower,
                          YuvBlock *restrict block) {
    for (size_t i = 0; i < BLOCK_QUADS; i++) {
        Rgb sums[2] = {0};
        convert_quad(upper + 12 * i, block->luma[0] + 4 * i, sums);
        convert_quad(lower + 12 * i, block->luma[1] + 4 * i, sums);
        block->chroma[i] =
            cb_of(sums[0]) | cb_of(sums[1]) << 8 | cr_of(sums[0]) << 16 | cr_of(sums[1]) << 24;
    }
}

ALWAYS_INLINE void store_block(const YuvBlock *block, YuvRows rows, size_t x, size_t pixels) {
    uint16_t cb[BLOCK_QUADS], cr[BLOCK_QUADS];
    for (size_t i = 0; i < BLOCK_QUADS; i++) {
        cb[i] = (uint16_t)block->chroma[i];
        cr[i] = (uint16_t)(block->chroma[i] >> 16);
    }
    memcpy(rows.luma[0] + x, block->luma[0], pixels);
    memcpy(rows.luma[1] + x, block->luma[1], pixels);
    memcpy(rows.cb + x / 2, cb, (pixels + 1) / 2);
    memcpy(rows.cr + x / 2, cr, (pixels + 1) / 2);
}

YuvKernel KERNEL_VARIANT(yuv_convert_rows);

void KERNEL_VARIANT(yuv_convert_rows)(YuvRows rows, size_t width) {
    YuvBlock block;
    size_t x = 0;
    for (; x + BLOCK_PIXELS <= width; x += BLOCK_PIXELS) {
        convert_block(rows.rgb[0] + 3 * x, rows.rgb[1] + 3 * x, &block);
        store_block(&block, rows, x, BLOCK_PIXELS);
    }
    if (x == width)
        return;
    uint8_t padded[2][3 * BLOCK_PIXELS] = {0};
    for (int k = 0; k < 2; k++) {
        memcpy(padded[k], rows.rgb[k] + 3 * x, 3 * (width - x));
        memcpy(padded[k] + 3 * (width - x), rows.rgb[k] + 3 * (width - 1), 3);
    }
    convert_block(padded[0], padded[1], &block);
    store_block(&block, rows, x, width - x);
}
