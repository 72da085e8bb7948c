// Parsers for the flags that fill display.meshes.
#pragma once

#include "cli/options/option.h"

// Each adds to a TextList of assignments.
ValueParser option_parse_mesh, option_parse_mesh_scale, option_parse_mesh_offset,
    option_parse_mesh_rotation;
