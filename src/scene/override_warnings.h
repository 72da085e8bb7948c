// Finds a --set that cannot change anything: other keys or flags override it, the chosen mode or
// shape ignores it, or it removes a key that is not there. When in doubt, it says nothing.
#pragma once

#include "scene/scene_read.h"

// Why one of the scene's overrides has no effect, or NULL. The scene must have its flags applied.
const char *scene_ignored_override(const Scene *scene, const char *assignment);
