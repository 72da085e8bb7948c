// Finding and decoding the pictures that a scene names.
#pragma once

#include "run/input.h"

// Fills the input's assets, from its keyframes or from files beside its scene. If the scene was
// changed on the command line, a name that is not there is looked for from the current folder.
bool pictures_load(Input *input, bool was_changed, Error *error);
