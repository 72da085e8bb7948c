// The flags of topple figure.
#pragma once

#include "cli/options.h"

ValueParser figure_parse_width, figure_parse_height, figure_parse_dpi, figure_parse_font_size,
    figure_parse_title, figure_parse_variation, figure_parse_label, figure_parse_moments,
    figure_parse_count, figure_parse_per_row, figure_parse_quantity, figure_parse_body,
    figure_parse_time, figure_parse_range, figure_parse_slice;

// Takes the kind from the first input and the size from --size, and refuses what does not apply to
// the kind. The request borrows from the options.
bool figure_options_finish(const Options *options, FigureRequest *request, Error *error);
