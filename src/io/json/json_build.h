// Makes cJSON's nodes from a text that json_scan has passed. With nothing left to check, it is
// much quicker than cJSON's own parser.
#pragma once

#include <cJSON.h>

// Reads the one value that `text` starts with. `allocate` gives zeroed memory, and does not fail.
cJSON *json_build(const char *text, void *(*allocate)(size_t size));
