// Lossless compression of short lists of doubles: bit-packed dictionary codes, or decimals as whole
// numbers with exceptions, as in ALP (Afroozeh, Kuffo and Boncz, 2023).
#pragma once

#include "io/tpk/byte_cursor.h"

enum { MAX_PACKED_NUMBERS = 1024, MIN_PACKED_BYTES = 16 };

// Numbers may be offset + scale * a short decimal, as positions are that came from fractions of a
// cell. A scale of 0 suggests nothing.
typedef struct {
    double offset, scale;
} AffineHint;

// Appends from 1 to MAX_PACKED_NUMBERS numbers. Every bit of them is kept, even of a NaN.
void tpk_pack_numbers(const double *numbers, size_t count, AffineHint hint, Bytes *payload);

// Writes them `stride` doubles apart. False if the bytes are not valid.
bool tpk_unpack_numbers(ByteCursor *cursor, size_t count, double *numbers, size_t stride);
