// The tags in a TIFF file's first directory. A JPEG's Exif segment holds the same structure.
#pragma once

#include "core/base/memory.h"

enum { TIFF_COMPRESSION = 259, TIFF_ORIENTATION = 274, TIFF_TILE_WIDTH = 322 };

// For a tag with a single integer. It is 0 if there is none.
size_t tiff_tag(const Bytes *tiff, unsigned tag);
