// Rows of numbers that wait in a scratch file between reading a trajectory and using it.
#pragma once

#include "core/base/memory.h"
#include "core/base/output_file.h"

// A zeroed RowStore is empty. A small one never leaves memory.
typedef struct {
    size_t width; // numbers in a row; set it before adding any
    uint64_t rows;
    ARRAY(double) held;
    OutputFile scratch;
} RowStore;

bool row_store_add(RowStore *store, const double *row, Error *error);

// Between the last row that is added and the first that is read.
bool row_store_seal(RowStore *store, Error *error);

bool row_store_read(const RowStore *store, uint64_t first, size_t count, double *rows,
                    Error *error);
void row_store_free(RowStore *store);
