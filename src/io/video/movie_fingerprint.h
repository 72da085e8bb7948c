// A movie's trailer, which players skip: the fingerprint of what made it, and a checksum.
#pragma once

#include "core/base/hash.h"
#include "core/base/output_file.h"

// Appends it to a finished file of that muxer's.
bool movie_fingerprint_append(OutputFile *file, const char *muxer, Hash fingerprint, Error *error);

// Whether the file is whole and has that fingerprint. `verdict` says so, or why not, and is empty
// if there is no file.
bool movie_fingerprint_check(const char *path, const char *muxer, Hash fingerprint, Error *verdict);
