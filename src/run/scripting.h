// Joins a scene's script to its simulation.
#pragma once

#include "physics/script/script.h"
#include "physics/simulation.h"
#include "run/input.h"

// Fetches the script, if there is one. For a scene, it also checks that it compiles and starts.
bool scripting_load(Input *input, bool was_changed, Error *error);

// Runs the file on the input's frame 0, which stays as it is. The simulation, unless it is NULL,
// takes over the changes. `*script` is NULL if there is none; destroy it even on failure.
bool scripting_start(const Input *input, Simulation *simulation, const Progress *progress,
                     Script **script, Error *error);

// At the end of a tick. Does nothing if `script` is NULL.
bool scripting_update(Script *script, Simulation *simulation, Frame *frame, Error *error);
