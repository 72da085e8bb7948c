// Goes through a run to choose whatever the scene's camera leaves out.
#pragma once

#include "film/input.h"
#include "film/trail.h"
#include "render/view.h"

// A travelling camera frames the subject of `trail` as seen from its path, smoothed over `reach`
// seconds, and the stance is for the run's start. Other cameras frame the whole action.
bool scout_stance(const Input *input, Brief brief, const Trail *trail, double reach, Stance *stance,
                  Error *error);
