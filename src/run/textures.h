// Loads and decodes the textures and the environment map that a scene names.
#pragma once

#include "run/source.h"

// Adds them to the source's assets. See AssetResolver for `has_overrides`.
bool textures_load(Source *source, bool has_overrides, Error *error);
