// --set PATH=VALUE. It edits the JSON before that is read, so it gets the same checks as a file.
#pragma once

#include "io/json/json.h"

typedef enum { OVERRIDE_SET, OVERRIDE_REMOVED, OVERRIDE_NOTHING_TO_REMOVE } OverrideOutcome;

// PATH is keys and indices joined by dots, or indices in brackets; a body may go by its name.
// VALUE is JSON, or else plain text; null removes the key. The value's nodes get the tag.
bool override_apply(cJSON *scene, const char *assignment, int tag, OverrideOutcome *outcome,
                    Error *error);

// Whether the scene has the key that this assigns. PATH is only keys.
bool override_key_exists(const cJSON *scene, const char *assignment);
