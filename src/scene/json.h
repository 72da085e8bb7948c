// JSON through cJSON, with what cJSON lacks: reasons and lines for errors, comments, trailing
// commas, and numbers that survive being written.
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <cJSON.h>

// The text must be as text_decode leaves it, and is overwritten. Errors start with "NAME:LINE: ".
// The caller deletes the tree.
bool json_parse(char *text, const char *name, cJSON **tree, Error *error);

// Each node of a parsed tree knows its line, kept in the `valueint` that nothing else reads.
enum { JSON_FROM_OVERRIDE = -1 };
static inline int json_line(const cJSON *node) { return node->valueint; }
void json_mark_as_override(cJSON *tree);

// Appends one line with sorted keys, so the bytes depend on the values alone.
void json_write(const cJSON *node, Bytes *text);
