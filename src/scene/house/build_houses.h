#pragma once

#include "core/base/error.h"
#include "core/model/scene.h"

// Adds each house's components at the end of `bodies`, and any mortar that holds at the end of
// `joints`. The house's own item then makes no body.
bool build_houses(Scene *scene, Error *error);
