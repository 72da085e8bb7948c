// Render quality presets (--quality).
#pragma once

#include "scene/scene_read.h"

typedef enum { QUALITY_DRAFT, QUALITY_GOOD, QUALITY_FINAL } Quality;

// Indexed by Quality, and ended by NULL.
extern const char *const QUALITY_NAMES[];

// Depends on the scene's mode, and leaves alone the keys that the overrides set.
void quality_apply(Quality quality, Overrides overrides, Scene *scene);

// Whether an override names this key of `render`, in its path or in an object for all of `render`.
bool overrides_set_render_key(Overrides overrides, const char *key);
