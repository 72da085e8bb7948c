// The keys of `display.cell`.
#pragma once

#include "scene/fields/fields.h"

enum { MAX_REPLICAS_PER_EDGE = 1000 };

extern const FieldTable CELL_TABLE;
