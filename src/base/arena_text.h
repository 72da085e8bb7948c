// Formatted strings that last as long as an arena.
#pragma once

#include "base/error.h"
#include "base/memory.h"

PRINTF_LIKE(2) const char *arena_format(Arena *arena, const char *format, ...);
