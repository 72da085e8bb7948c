// Loads and decodes the images that a scene and its models name.
#pragma once

#include "run/source.h"

// A scene's own image must be sound. A model's is left out with a warning if it is not, and is
// decoded only if the run will be drawn.
bool textures_load(Source *source, const SourceRequest *request, const Progress *progress,
                   Error *error);
