// The field tables of meshes that follow a body's pose. Each reads into a BodyDesc.
#pragma once

#include "scene/fields/fields.h"

// Of display.meshes, and of trajectory.meshes.
extern const FieldTable SHOWN_MESH_TABLE, LOGGED_MESH_TABLE;
