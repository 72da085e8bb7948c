// A picture of one moment, with the moving bodies of earlier moments laid faintly into it.
//
// Each moment is traced on its own, and what it changes in the empty scene is blended in. So ghosts
// have shadows and reflections, but cast none on each other.
#pragma once

#include "tools/figure/panel_renderer.h"

// How strongly a moment shows, from 0 to 1. The last is solid.
double ghost_opacity(size_t moment, size_t count);

// The take's moments rise in time. It leaves the darkroom holding the last of them.
bool ghosts_blend(Darkroom *darkroom, const FigureRun *take, size_t take_index, Image *picture,
                  Error *error);
