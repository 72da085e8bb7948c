// Transposes a matrix that need not fit in memory.
#pragma once

#include "io/archive/byte_stream.h"

// On success, the range and its descriptor are of a scratch file.
bool transpose_file(FileRange *range, uint64_t rows, uint64_t columns, uint64_t item_bytes,
                    const Progress *progress, Error *error);
