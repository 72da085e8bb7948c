// JSON through cJSON, with what cJSON lacks: reasons and lines for errors, comments, trailing
// commas, and doubles that round-trip. Its allocations never fail; see core/base/memory.h.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/math/vec3.h"

#include <cJSON.h>

// The text must be as text_decode leaves it, and is overwritten. Errors start with "NAME:LINE: ".
// The caller deletes the tree.
bool json_parse(char *text, const char *name, cJSON **tree, Error *error);

// A validated text. It indexes the items of one array, so that they can be parsed one at a time:
// a tree takes ten times the memory of its text.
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

// One item of the indexed array, and the document with that array empty. Neither has line numbers.
cJSON *json_item_tree(const JsonScan *scan, size_t index);
cJSON *json_tree_without_items(const JsonScan *scan);

// Until it is called with NULL, this thread's new nodes come from the arena, and deleting nodes
// frees nothing. For many small trees, malloc and free would be a sixth of the time.
void json_use_arena(Arena *arena);

// Each node of a parsed tree knows its origin, kept in the `valueint` that nothing else reads: a
// line of the text, or else an override, which may be given a tag above 0.
enum { JSON_FROM_OVERRIDE = -1 };
static inline int json_line(const cJSON *node) {
    return node->valueint < 0 ? JSON_FROM_OVERRIDE : node->valueint;
}
static inline int json_override_tag(const cJSON *node) {
    return node->valueint < 0 ? -1 - node->valueint : 0;
}
void json_mark_as_override(cJSON *tree, int tag);

typedef enum {
    JSON_COMPACT,   // one line, with a space after each colon and comma
    JSON_CANONICAL, // no spaces, and sorted keys, so that the bytes depend on the values alone
    JSON_INDENTED,
} JsonStyle;

// Appends the text, and a NUL that is not counted. NaN and infinities become null, and a string's
// bytes that are not UTF-8 become \xNN.
void json_print(const cJSON *node, JsonStyle style, Bytes *text);
void json_print_and_delete(cJSON *tree, JsonStyle style, Bytes *text);

// PATH=VALUE, as --set takes it. Deletes the value. The caller frees the text.
char *json_assignment(const char *path, cJSON *value);

// Each returns the new node. A NULL string adds null.
cJSON *json_add_string(cJSON *object, const char *key, const char *string);
cJSON *json_add_strings(cJSON *object, const char *key, const char *const *strings, size_t count);
cJSON *json_append_object(cJSON *array);
cJSON *json_vector(Vec3 vector);
