// What the modifiers need to learn from a run's keyframes, once they can be applied.
#pragma once

#include "run/modifiers/pipeline.h"

// Chooses the edges along which to centre. `run` is in VIEW_PLACED.
bool survey_centring(ModifierPipeline *pipeline, const Run *run, Error *error);

// Fails if the selection has no body in any keyframe. `run` has every step before the selection.
bool survey_selection(const Selection *selection, const char *key, const char *text, const Run *run,
                      Error *error);

// Sets `excludes_spared`.
bool survey_spared(Selection *selection, const Run *stored, Error *error);
