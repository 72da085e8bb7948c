// The overwrite rule (file_guard.h) for video files.
#pragma once

#include "core/base/error.h"

// An OwnershipTest. A file passes if it has topple's fingerprint, or is truncated and lies beside
// topple's frames.
bool movie_is_ours(const char *path, Error *why);
