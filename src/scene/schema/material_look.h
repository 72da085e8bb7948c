// Tells a material that only gives friction, density and the like from one that is to be seen.
#pragma once

#include "core/model/material.h"

bool material_sets_look(const Material *material);
