// Strobe compositing (onion skinning): the image of the last time, with translucent ghosts of the
// moving bodies at earlier times.
//
// Each time is rendered on its own, and its difference from the static background is blended in. So
// ghosts have shadows and reflections, but cast none on each other.
#pragma once

#include "tools/figure/panel_renderer.h"

// Opacity of time `index` of `count`, from 0 to 1. The last is opaque.
double strobe_composite_opacity(size_t index, size_t count);

// The run's times must be ascending. Leaves the renderer at the last of them.
bool strobe_composite(PanelRenderer *renderer, const FigureRun *figure_run, size_t run_index,
                      Image *composite, Error *error);
