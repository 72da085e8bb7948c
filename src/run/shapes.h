// Loads the meshes that a scene names, and binds shape data to a model read from keyframes.
#pragma once

#include "run/source.h"

// Builds the meshes and compounds of a scene that has just been read, alone or from keyframes.
bool shapes_load(Source *source, const SourceRequest *request, const Progress *progress,
                 Error *error);

// Checks a model read from keyframes against its scene, and points its bodies at their shape data.
bool shapes_bind_model(Source *source, Error *error);
