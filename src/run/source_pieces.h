// For a scene that shares another source's keyframes, and so does not simulate its own breaks.
#pragma once

#include "io/tpk/pieces.h"
#include "run/source.h"

static inline bool source_adopt_pieces(Source *source, const Source *simulated, Error *error) {
    return tpk_read_pieces(&simulated->tpk, &source->desc.model, error);
}
