// The parsers of the flags for bonds and force chains. Each adds scene keys to a TextList.
#pragma once

#include "cli/options/option.h"

ValueParser bonds_parse_source, bonds_parse_force_chains, bonds_parse_force_column;
