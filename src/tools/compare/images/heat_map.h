// Error heat maps: each pixel's FLIP error in false colour over a dimmed grey copy of the
// reference, with a box around the worst region.
#pragma once

#include "tools/compare/images/comparison.h"

// The settings text in a heat map's PNG, by which topple recognises its own output.
#define HEAT_MAP_SETTINGS "{\"heatmap\":true}"

// The colour map, in sRGB: evenly spaced stops for errors from 0 to 1.
enum { HEAT_STOPS = 6 };
extern const uint8_t HEAT_COLORS[HEAT_STOPS][3];

// For a measured pair with both images loaded. It modifies them.
void heat_map_draw(const Comparison *comparison, PairBuffers *buffers, Cpu cpu, Image *map);

// Fails if the maps could not be written there, or would overwrite or join the inputs.
bool heat_map_check_path(const Comparison *comparison, const char *path, Error *error);

// A .png gets the worst pair's map. A folder gets one for each measured pair that fails.
bool heat_map_write(const Comparison *comparison, const char *path, Cpu cpu,
                    const Progress *progress, Error *error);
