// Chooses from where a molecule or a crystal is seen. Neither has a natural front, as a scene that
// stands on the ground has.
#pragma once

#include "animation/framing.h"
#include "run/run.h"

// Sets the direction, and may set the `up` and the field of view, from the atoms or the surface at
// that time. It changes nothing for any other run, nor what the user has given.
bool viewpoint_choose(const Run *run, double time, FramingConstraints *constraints, Error *error);
