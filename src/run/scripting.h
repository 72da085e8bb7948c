// Hooks a scene's Lua script into its simulation: once at the start, and after each tick.
#pragma once

#include "physics/script/script.h"
#include "physics/simulation.h"
#include "run/source.h"

// Fetches the script, if there is one. Unless the source is keyframes, it also checks that it
// compiles and starts.
bool scripting_load(Source *source, bool has_overrides, Error *error);

// Runs the file on the source's frame 0, which stays as it is. The script's edits are applied to
// the simulation, and its records go to `first`; either may be NULL. `*script` is NULL if there is
// none; destroy it even on failure.
bool scripting_start(const Source *source, Simulation *simulation, Frame *first,
                     const Progress *progress, Script **script, Error *error);

// At the end of a tick. Does nothing if `script` is NULL.
bool scripting_update(Script *script, Simulation *simulation, Frame *frame, Error *error);
