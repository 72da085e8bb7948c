// topple info, for a PNG.
#pragma once

#include "core/base/error.h"

bool info_picture_print(const char *path, bool json, Error *error);
