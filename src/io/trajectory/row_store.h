// Rows of numbers that wait in a scratch file between reading a trajectory and using it.
#pragma once

#include "core/base/memory.h"
#include "core/base/output_file.h"

// Consecutive rows of one width.
typedef struct {
    uint64_t first_row, offset; // the offset counts numbers
    size_t width;
} RowSegment;

// Rows that can be made again, and so need not be stored.
typedef struct {
    bool (*read)(void *context, uint64_t first, size_t count, double *rows, Error *error);
    void (*free)(void *context);
    void *context;
} RowSource;

// A zeroed RowStore is empty. A small one never leaves memory.
typedef struct {
    size_t width; // numbers in a row
    uint64_t rows;
    ARRAY(RowSegment) segments;
    ARRAY(double) buffer;
    OutputFile scratch;
    RowSource source;     // of the first rows, if it has a context
    uint64_t source_rows; // UINT64_MAX while they are being added
} RowStore;

// Call it before adding any row. It may grow later; earlier rows are then read padded with NaN.
void row_store_set_width(RowStore *store, size_t width);

// It takes the source, which gives the rows so far, and those that are added until the next call.
void row_store_set_source(RowStore *store, RowSource source);
void row_store_end_source(RowStore *store);

bool row_store_add(RowStore *store, const double *row, Error *error);
bool row_store_add_rows(RowStore *store, const double *rows, size_t count, Error *error);

// Between the last row that is added and the first that is read.
bool row_store_finish(RowStore *store, Error *error);

// The rows must be of one snapshot. Threads may read at once.
bool row_store_read(const RowStore *store, uint64_t first, size_t count, double *rows,
                    Error *error);
void row_store_free(RowStore *store);

// Spreads rows out in place to a greater width, padding each with NaN.
void rows_widen(double *rows, size_t count, size_t from_width, size_t to_width);
