// The colours that flags and trajectories may give by name.
#pragma once

#include <stddef.h>

// Its six hexadecimal digits, or NULL.
const char *color_name_digits(const char *name, size_t length);
