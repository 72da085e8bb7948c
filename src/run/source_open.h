// Opens a Source: detects its kind, reads its scene, builds its model and loads its assets.
#pragma once

#include "run/source.h"

// Makes every check that needs no simulation, and writes nothing. Close it even on failure.
bool source_open(Source *source, const SourceRequest *request, const Progress *progress,
                 Error *error);
