// The flags that say how to read a trajectory. Each stands for a key of the scene's `trajectory`.
#pragma once

#include "cli/options.h"

ValueParser import_parse_format, import_parse_columns, import_parse_radius, import_parse_timestep,
    import_parse_scale, import_parse_up, import_parse_quaternion;
