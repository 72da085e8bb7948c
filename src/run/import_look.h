// The default look of molecules, crystals and particles that the converter reads.
#pragma once

#include "core/model/display.h"
#include "io/trajectory/import.h"

// Appends to the suggested keys. `given`, the user's own scene, decides only which are announced.
bool import_look_suggest(const Import *import, const Scene *given, const Progress *progress,
                         TextList *keys, Error *error);

// Whether a suggested key gives way to a related choice in the user's own scene.
bool import_look_is_overruled(const char *key, const Scene *given);
