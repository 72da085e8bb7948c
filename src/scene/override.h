// --set PATH=VALUE. It edits the JSON before that is read, so it gets the same checks as a file.
#pragma once

#include "io/json/json.h"

// PATH is keys and indices joined by dots, or indices in brackets; a body may go by its name.
// VALUE is JSON, or else plain text; null removes the key.
bool override_apply(cJSON *scene, const char *assignment, Error *error);

// The same, unless the scene has that key. PATH is only keys.
bool override_suggest(cJSON *scene, const char *assignment, Error *error);
