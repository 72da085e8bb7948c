// Rows of numbers that wait in a scratch file between reading a trajectory and using it.
#pragma once

#include "core/base/memory.h"
#include "core/base/output_file.h"

// Consecutive rows of one width.
typedef struct {
    uint64_t first_row, offset; // the offset counts numbers
    size_t width;
} RowSegment;

// A zeroed RowStore is empty. A small one never leaves memory.
typedef struct {
    size_t width; // numbers in a row
    uint64_t rows;
    ARRAY(RowSegment) segments;
    ARRAY(double) buffer;
    OutputFile scratch;
} RowStore;

// Call it before adding any row. It may grow later; earlier rows are then read padded with NaN.
void row_store_set_width(RowStore *store, size_t width);

bool row_store_add(RowStore *store, const double *row, Error *error);
bool row_store_add_rows(RowStore *store, const double *rows, size_t count, Error *error);

// Between the last row that is added and the first that is read.
bool row_store_finish(RowStore *store, Error *error);

// The rows must have been added at one width.
bool row_store_read(const RowStore *store, uint64_t first, size_t count, double *rows,
                    Error *error);
void row_store_free(RowStore *store);

// Spreads rows out in place to a greater width, padding each with NaN.
void rows_widen(double *rows, size_t count, size_t from_width, size_t to_width);
