// Hubs: the extra instances that hold the halves of bonds which their bodies cannot.
#pragma once

#include "render/scene/extras_builder.h"

bool bond_hubs_are_needed(const Scene *scene, const Model *model);

// Also fills `holders`.
void bond_hubs_add(ExtrasBuilder *builder);
