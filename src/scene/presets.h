// Materials that a scene may use without describing them.
#pragma once

#include "model/scene.h"

// Ended by NULL.
extern const char *const PRESET_NAMES[];

// NULL if there is none of that name.
const Material *preset_named(const char *name);

// For a body with no material: the default physics, and a look that shows its shape and its spin.
const Material *preset_for_plain(const Entry *entry);
