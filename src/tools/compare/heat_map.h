// Pictures of where a pair differs: each pixel's FLIP error glows over a dim grey copy of the
// reference, and a frame marks the worst region.
#pragma once

#include "tools/compare/comparison.h"

// From the least error to an error of 1, evenly, in sRGB.
enum { HEAT_STOPS = 6 };
extern const uint8_t HEAT_COLORS[HEAT_STOPS][3];

// For a measured pair that has been loaded whole. It changes the loaded pictures.
void heat_map_draw(const Comparison *comparison, PairBuffers *buffers, Cpu cpu, Image *map);

// Fails if the maps could not be written there, or would harm what is compared.
bool heat_map_check_path(const Comparison *comparison, const char *path, Error *error);

// A .png gets the worst pair's map. A folder gets one for each measured pair that fails.
bool heat_map_write(const Comparison *comparison, const char *path, Cpu cpu,
                    const Progress *progress, Error *error);
