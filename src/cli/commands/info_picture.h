// topple info, for a PNG.
#pragma once

#include "core/base/error.h"

bool info_print_picture(const char *path, bool json, Error *error);
