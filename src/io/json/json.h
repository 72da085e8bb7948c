// JSON through cJSON, with what cJSON lacks: reasons and lines for errors, comments, trailing
// commas, and numbers that survive being written.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

#include <cJSON.h>

// The text must be as text_decode leaves it, and is overwritten. Errors start with "NAME:LINE: ".
// The caller deletes the tree.
bool json_parse(char *text, const char *name, cJSON **tree, Error *error);

// A text that is known to be valid. It notes the items of one list, so that they can be parsed
// apart: a tree takes ten times the memory of its text.
typedef struct {
    const char *text;
    Indices value_lines; // in the order that values start
    Indices item_starts; // in the text, and last where the list's closing bracket is
} JsonScan;

// The first half of json_parse. `list_key` may name a key of the outermost object. Free the scan
// even on failure.
bool json_scan(char *text, const char *name, const char *list_key, JsonScan *scan, Error *error);
void json_scan_free(JsonScan *scan);

// The second half.
cJSON *json_tree(const JsonScan *scan);

// Each node of a parsed tree knows its line, kept in the `valueint` that nothing else reads.
enum { JSON_FROM_OVERRIDE = -1 };
static inline int json_line(const cJSON *node) { return node->valueint; }
void json_mark_as_override(cJSON *tree);

// Appends one line with sorted keys, so the bytes depend on the values alone.
void json_write(const cJSON *node, Bytes *text);
