// The values of --type and --hide, which stand for items of display.types.
#pragma once

#include "cli/options/option.h"

// Each adds assignments to a TextList.
ValueParser option_parse_type_styles;
ValueParser option_parse_hidden_types;
