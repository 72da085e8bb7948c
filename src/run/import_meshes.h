// The files that a table's mesh column names. They are read before the run's scene is, since its
// floor depends on them.
#pragma once

#include "run/source.h"

// Fills the import's mesh shapes. `loaded` gets a scene that owns them; free it even on failure.
bool import_meshes_load(Source *source, const SourceRequest *request, Scene *loaded,
                        const Progress *progress, Error *error);

// Appends trajectory.meshes to the suggested keys, if there are any.
void import_meshes_suggest(const Source *source, TextList *keys);
