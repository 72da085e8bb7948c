// Reading a file at any place, from any thread.
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

// Fails unless it gets them all. The error does not name the file.
bool descriptor_read_at(int descriptor, uint64_t offset, void *data, size_t size, Error *error);
