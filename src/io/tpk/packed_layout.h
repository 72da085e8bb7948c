// The layout of a packed list of numbers, shared by its writer and its reader.
#pragma once

#include "io/tpk/packed_numbers.h"

enum { CODING_PLAIN, CODING_DICTIONARY, CODING_DECIMAL, CODING_FLOAT };

enum {
    MAX_WIDTH = 56, // bits of a code, so that one 8-byte load holds it
    PADDING = 7,    // bytes after the codes, for that load
    MAX_DECIMALS = 22,
    EXCEPTION_BYTES = sizeof(uint16_t) + sizeof(double),
};

typedef struct {
    uint8_t coding, width, decimals, step;
    uint32_t entries; // of the dictionary, or exceptions
} PackHeader;

typedef struct {
    int64_t base;
    double offset, scale;
} DecimalHeader;

static const double TENS[MAX_DECIMALS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static inline size_t code_bytes(size_t count, unsigned width) {
    return width ? (count * width + 7) / 8 + PADDING : 0;
}

// Division is most of the time, and a processor does two as soon as one.
typedef double Pair __attribute__((vector_size(16)));

static inline Pair decimal_numbers(DecimalHeader decimal, double ten, Pair wholes) {
    return decimal.offset + decimal.scale * (wholes / ten);
}
