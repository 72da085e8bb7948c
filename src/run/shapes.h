// Completes an input's shapes with the meshes that its scene names.
#pragma once

#include "run/input.h"

// For a scene that has just been read, alone or from keyframes.
bool shapes_complete_scene(Input *input, const InputRequest *request, Error *error);

// For a cast read from keyframes: checks it against the scene, and gives its bodies their forms.
bool shapes_complete_model(Input *input, Error *error);
