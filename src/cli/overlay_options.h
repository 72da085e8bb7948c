// The flags that dress a picture as a figure. Each is short for one or more --set.
#pragma once

#include "cli/options.h"

ValueParser overlay_parse_background, overlay_parse_color_by, overlay_parse_color_range,
    overlay_parse_color_map, overlay_parse_cut, overlay_parse_show, overlay_parse_inset,
    overlay_parse_pass;

// Puts them after the overrides, which they beat. A figure draws its own title.
void overlay_options_finish(Options *options, bool is_figure);
