// A last line that holds the hash of a document, so that topple can tell if a user has edited it.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

// `open` and `close` are the format's comment delimiters, such as "<!-- " and " -->".
void checksum_comment_append(Bytes *document, const char *open, const char *close);

// For an OwnershipTest. A file with no such comment passes, as it may have been cut short.
bool checksum_comment_check(const char *path, Error *why);
