// Positional reads (pread), which threads may make at once.
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

// Fails on a short read. The error does not name the file.
bool file_read_at(int descriptor, uint64_t offset, void *data, size_t size, Error *error);
